/** A run in progress: which trajectories are modelled, and the losses so far. */
import { useCallback } from "preact/hooks";
import { useApi } from "../../api/hooks";
import { path, type Run, type Schemas } from "../../api/requests";
import { GREEN, GREY, RED, slate } from "../../colours";
import { useShapes } from "../../map/shapes";
import { MapOf } from "../../map/TrajectoryMap";
import { Key } from "../../parts/facts";
import { Layout } from "../../parts/layout";
import { Empty } from "../../parts/states";
import { LossPlot } from "../merges/LossPlot";

function modelledShare({ stage, progress }: Run): number {
  if (stage === "modelling" || stage === "summarising") return progress ?? 0;
  return [null, "compiling", "loading", "tuning", "sorting"].includes(stage) ? 0 : 1;
}

export const Underway = ({ run }: { run: Run }) =>
  run.method === "ib" && run.kind !== "apply" ? (
    <Merging run={run} />
  ) : (
    <Layout>
      <MapOf of={run} paint={slate} />
    </Layout>
  );

function Merging({ run }: { run: Run }) {
  const shapes = useShapes(run);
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
    <Layout>
      <MapOf of={run} paint={paint} stress={stress}>
        <Key colour={GREEN}>modelled</Key>
        <Key colour={RED}>current</Key>
        <Key colour={GREY}>waiting</Key>
      </MapOf>
      <div class="under">
        {curve?.steps.length ? (
          <LossPlot steps={curve.steps} losses={curve.losses} lastStep={merged - 1} unit="nats" />
        ) : (
          <Empty class="panel">The loss of each step appears here once merging starts.</Empty>
        )}
      </div>
    </Layout>
  );
}
