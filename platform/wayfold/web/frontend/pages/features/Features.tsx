/** How each feature is distributed in a dataset or in each ticked cluster, the one that tells them apart best first. */
import { useApi } from "../../api/hooks";
import { type Dataset, isRun, path, type Run, type Schemas } from "../../api/requests";
import { duration, rounded, whole } from "../../format";
import { Layout } from "../../parts/layout";
import { Awaiting, Empty } from "../../parts/states";
import { useSummary } from "../clusters/summary";
import { useVisibility } from "../clusters/visibility";
import { Histograms } from "./Histograms";

const MOST_CLUSTERS = 30;

/** With `only`, just those features. */
export function Distributions({ of, only }: { of: Run | Dataset; only?: string[] }) {
  const loaded = useApi<Schemas["Distributions"]>(path`/distributions/${of.name}`);
  const [{ shows }, { colourOf }] = [useVisibility(), useSummary(of)];
  if (!loaded.value) return <Awaiting for={[loaded]} />;
  const { clusters, features, stop_radius, stop_duration } = loaded.value;
  const ticked = clusters.filter(({ cluster }) => shows(cluster));
  const shown = ticked.slice(0, MOST_CLUSTERS).map(({ cluster }) => cluster);
  if (!shown.length)
    return <Empty class="fills">Tick one of the {whole(clusters.length)} largest clusters.</Empty>;
  const unit = features.find(({ feature }) => feature === "length")!.unit;
  const wanted = features.filter(({ feature }) => only?.includes(feature) ?? true);
  const constant = wanted.filter((one) => new Set(one.clusters.flatMap((row) => row.quartiles)).size === 1);
  return (
    <div class="scrolls">
      <div class="distributions">
        {wanted
          .filter((one) => !constant.includes(one))
          .toSorted((a, b) => b.separation - a.separation)
          .map((one) => (
            <Histograms key={one.feature} of={one} clusters={shown} colourOf={colourOf} named={isRun(of)} />
          ))}
      </div>
      <p class="quiet">
        {isRun(of) && "Each row is a cluster. "}A line spans the middle half of the trajectories, and its dot
        is the median.
        {ticked.length > MOST_CLUSTERS && ` These are the first ${MOST_CLUSTERS} that are ticked.`}
        {!!constant.length &&
          ` The same for all: ${constant.map((one) => `${one.feature} ${rounded(one.clusters[0].quartiles[0])}`).join(", ")}.`}
        {stop_radius && ` A stop lasts ${duration(stop_duration!)} within ${rounded(stop_radius)} ${unit}.`}
        {ticked.some((one) => one.measured < one.trajectories) && " Large groups were sampled."}
      </p>
    </div>
  );
}

export const Features = ({ of }: { of: Run | Dataset }) => (
  <Layout left={useSummary(of).list}>
    <section class="panel fills">
      <Distributions of={of} />
    </section>
  </Layout>
);
