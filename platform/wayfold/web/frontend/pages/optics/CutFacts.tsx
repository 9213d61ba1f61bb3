/** What a cut gives, and how the run got from its sample to all trajectories. */
import type { Run, Schemas } from "../../api/requests";
import { counted, percent, whole } from "../../format";
import { Panel } from "../../parts/layout";

export function CutFacts({ run, cut, unsaved }: { run: Run; cut?: Schemas["Cut"]; unsaved: boolean }) {
  if (!cut) return null;
  const { ordered, prototypes, reproduced_by_prototypes: reproduced } = run.metrics;
  const sampled = ordered < run.trajectories;
  const counts = unsaved ? ordered : run.trajectories;
  return (
    <Panel title="This cut" label="This cut">
      <p>
        <b>{counted(cut.count, "cluster")}</b>, and {percent(cut.noise / counts, 0)} noise.
      </p>
      {cut.count === 0 && (
        <p>
          No {whole(run.parameters.min_pts as number)} trajectories are this close together. Raise the cut, or
          start a trial with a greater eps or a lower min_pts.
        </p>
      )}
      <p class="quiet">
        Each valley under the line is a cluster. Drag the line down to split them, and up to join them and
        take in noise.
      </p>
      {sampled && (
        <p class="quiet">
          The plot is of a sample of {whole(ordered)}.{" "}
          {unsaved
            ? "So are these counts, and the rest are grey until the cut is saved."
            : "Prototypes assigned the rest."}
        </p>
      )}
      {!unsaved && prototypes > 0 && (
        <p class="quiet">
          {counted(prototypes, "prototype")} for assigning other trajectories; {percent(reproduced)} of the
          plot would get the same cluster.
        </p>
      )}
    </Panel>
  );
}
