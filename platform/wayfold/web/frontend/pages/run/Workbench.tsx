/** A finished run: its clusters on the map, its history, and backtracking. The views share their state by the address. */
import { useMemo } from "preact/hooks";
import { useNumber, useParameter } from "../../address";
import { useApi } from "../../api/hooks";
import { getPacked, path, type Run, withQuery } from "../../api/requests";
import type { History } from "../../history";
import { Awaiting } from "../../parts/states";
import { LossPlot } from "../../plots/LossPlot";
import { Candidates } from "./Candidates";
import { useClusters } from "./Clustering";
import { ClusterList } from "./ClusterList";
import { ClusterMap } from "./ClusterMap";
import { CutPanel } from "./CutPanel";
import { Preview } from "./Preview";
import { StepBar, useStep } from "./StepBar";
import { TrajectoryPanel } from "./TrajectoryPanel";

export function Workbench({ run, branches }: { run: Run; branches?: boolean }) {
  const base = path`/runs/${run.name}`;
  const [count] = useNumber("clusters");
  const [preview] = useParameter("preview");
  const [step, setStep] = useStep();
  const history = useApi<History>(`${base}/history`, { read: getPacked });
  const at = (route: string) => withQuery(`${base}/${route}`, { count });
  const { shapes, colouring, cut, member, unsaved } = useClusters(
    run,
    count === null ? null : { clusters: at("clusters"), colouring: at("colouring") },
  );
  const leaves = run.metrics.leaves ?? run.trajectories;
  const steps = useMemo(() => Int32Array.from({ length: leaves - 1 }, (_, i) => i + 1), [run]);
  if (!shapes.value || !history.value) return <Awaiting for={[shapes, history]} class="workbench" />;

  const shown = count ?? run.metrics.clusters;
  const colours = colouring.value?.colours;
  return (
    <div class="workbench">
      <ClusterList run={run} cut={cut} colours={colours} unsaved={unsaved} />
      <ClusterMap
        shapes={shapes.value}
        history={history.value}
        colouring={colouring.value}
        cut={cut.value}
        member={member.value}
      />
      <StepBar last={steps.length} cutAfter={leaves - shown} />
      <LossPlot
        steps={steps}
        losses={history.value.losses}
        lastStep={steps.length}
        step={step}
        cutAfter={leaves - shown}
        onStep={setStep}
      />
      <CutPanel run={run} history={history.value} cut={cut.value} colours={colours} />
      <aside>
        <TrajectoryPanel run={run} member={member} />
        {branches && <Candidates run={run} />}
      </aside>
      {preview && <Preview parent={run} name={preview} />}
    </div>
  );
}
