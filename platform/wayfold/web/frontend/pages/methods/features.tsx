/** A clustering by features: its map, beside the features that made it. */
import type { Run } from "../../api/requests";
import { Panel } from "../../parts/layout";
import { Clustering, useClusters } from "../clusters/Clustering";
import { Distributions } from "../features/Features";

export default function ByFeatures({ run }: { run: Run }) {
  const beside = (
    <Panel title="Clustered by" class="clustered-by fills">
      <Distributions of={run} only={(run.parameters.features as string | null)?.split("+") ?? []} />
    </Panel>
  );
  return <Clustering run={run} found={useClusters(run)} beside={beside} />;
}
