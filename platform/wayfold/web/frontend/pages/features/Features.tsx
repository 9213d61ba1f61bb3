/** How each feature is distributed in each ticked cluster, the one that tells them apart best first. */
import { useApi } from "../../api/hooks";
import { path, type Run, type Schemas } from "../../api/requests";
import { duration, rounded, whole } from "../../format";
import { Awaiting } from "../../parts/states";
import { useVisibility } from "../run/ClusterList";
import { Summary, usePalette, useSummary } from "../run/Summary";
import { Histograms } from "./Histograms";

const MOST_ROWS = 30;

/** With `only`, just those features. */
export function Distributions({ run, only }: { run: Run; only?: string[] }) {
  const loaded = useApi<Schemas["Distributions"]>(path`/distributions/${run.name}`);
  const [{ shows }, colourOf] = [useVisibility(), usePalette(run)];
  if (!loaded.value) return <Awaiting for={[loaded]} />;
  const { clusters, features, stop_radius, stop_duration } = loaded.value;
  const ticked = clusters.filter(({ cluster }) => shows(cluster));
  const shown = ticked.slice(0, MOST_ROWS).map(({ cluster }) => cluster);
  if (!shown.length)
    return <p class="awaiting">Tick one of the {whole(clusters.length)} largest clusters.</p>;
  const unit = features.find(({ feature }) => feature === "length")!.unit;
  return (
    <div class="scrolls">
      <div class="distributions">
        {features
          .filter(({ feature }) => only?.includes(feature) ?? true)
          .toSorted((a, b) => b.separation - a.separation)
          .map((one) => (
            <Histograms key={one.feature} of={one} clusters={shown} colourOf={colourOf} />
          ))}
      </div>
      <p class="quiet">
        Each row is a cluster. Its line spans the middle half of its members, and its dot is the median.
        {ticked.length > MOST_ROWS && ` These are the first ${MOST_ROWS} that are ticked.`}
        {stop_radius && ` A stop lasts ${duration(stop_duration!)} within ${rounded(stop_radius)} ${unit}.`}
        {ticked.some((one) => one.measured < one.trajectories) && " The large clusters were sampled."}
      </p>
    </div>
  );
}

export function Features({ run }: { run: Run }) {
  return (
    <Summary of={useSummary(run)}>
      <section class="panel">
        <Distributions run={run} />
      </section>
    </Summary>
  );
}
