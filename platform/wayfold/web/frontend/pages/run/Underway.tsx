/** A run in progress: which trajectories are modelled, and the losses so far. */
import { useCallback } from "preact/hooks";
import { useApi } from "../../api/hooks";
import { path, type Run, type Schemas } from "../../api/requests";
import { GREEN, GREY, RED, SLATE } from "../../colours";
import { useRunShapes } from "../../map/shapes";
import { TrajectoryMap } from "../../map/TrajectoryMap";
import { Swatch } from "../../parts/runs";
import { Awaiting } from "../../parts/states";
import { LossPlot } from "../../plots/LossPlot";

function modelledShare({ stage, progress }: Run): number {
  return stage === "modelling" || stage === "summarising"
    ? (progress ?? 0)
    : [null, "compiling", "loading", "tuning", "sorting"].includes(stage)
      ? 0
      : 1;
}

const plain = () => SLATE;

export function Underway({ run }: { run: Run }) {
  const shapes = useRunShapes(run);
  if (run.method === "ib" && run.kind !== "apply") return <Merging run={run} />;
  return (
    <div class="underway alone">
      {shapes.value ? (
        <TrajectoryMap shapes={shapes.value} paint={plain} />
      ) : (
        <Awaiting for={[shapes]} class="map" />
      )}
    </div>
  );
}

function Merging({ run }: { run: Run }) {
  const shapes = useRunShapes(run);
  const curve = useApi<Schemas["Curve"]>(path`/runs/${run.name}/live`, { pollWhile: () => true }).value;
  const leaves = shapes.value?.leaves;
  const merged = Math.min(Number(run.parameters.leaves ?? Infinity), run.trajectories);
  // Trajectories are modelled in order of leaf.
  const current = leaves?.findIndex((leaf) => leaf >= modelledShare(run) * run.trajectories) ?? 0;
  const paint = useCallback((row: number) => (current < 0 || row < current ? GREEN : GREY), [current]);
  const stress = useCallback(
    (row: number) => (row === current && run.stage === "modelling" ? RED : null),
    [current, run.stage],
  );
  return (
    <div class="underway">
      {shapes.value ? (
        <TrajectoryMap shapes={shapes.value} paint={paint} stress={stress}>
          <span>
            <Swatch colour={GREEN} /> modelled
          </span>
          <span>
            <Swatch colour={RED} /> current
          </span>
          <span>
            <Swatch colour={GREY} /> waiting
          </span>
        </TrajectoryMap>
      ) : (
        <Awaiting for={[shapes]} class="map" />
      )}
      {curve?.steps.length ? (
        <LossPlot steps={curve.steps} losses={curve.losses} lastStep={merged - 1} />
      ) : (
        <p class="panel awaiting">The loss of each step appears here once merging starts.</p>
      )}
    </div>
  );
}
