/** A clustering by features: its map, beside the features that made it. */
import type { Run } from "../../api/requests";
import { Distributions } from "../features/Features";
import { Clustering, useClusters } from "../run/Clustering";

export default function ByFeatures({ run }: { run: Run }) {
  const beside = (
    <section class="panel clustered-by">
      <h2>Clustered by</h2>
      <Distributions run={run} only={(run.parameters.features as string | null)?.split("+") ?? []} />
    </section>
  );
  return <Clustering run={run} found={useClusters(run)} beside={beside} />;
}
