/** A run with a merge history: its clusters, its steps, its cut and backtracking. The views share their state by the address. */
import { useMemo } from "preact/hooks";
import { useNumber, useParameter } from "../../address";
import { useApi } from "../../api/hooks";
import { can } from "../../api/methods";
import { getPacked, path, type Run, withQuery } from "../../api/requests";
import { Awaiting } from "../../parts/states";
import { Clustering, useClusters } from "../clusters/Clustering";
import { Candidates } from "./Candidates";
import { CutPanel } from "./CutPanel";
import type { History } from "./history";
import { LossPlot } from "./LossPlot";
import { Preview } from "./Preview";
import { StepBar, useStep } from "./StepBar";

/** `unit` is that of the losses. */
export function Workbench({ run, unit }: { run: Run; unit: string }) {
  const base = path`/runs/${run.name}`;
  const [count] = useNumber("clusters");
  const [preview] = useParameter("preview");
  const [step, setStep] = useStep();
  const loaded = useApi<History>(`${base}/history`, { read: getPacked });
  const found = useClusters(run, (route) => withQuery(`${base}/${route}`, { count }));
  const leaves = run.metrics.leaves ?? run.trajectories;
  const steps = useMemo(() => Int32Array.from({ length: leaves - 1 }, (_, i) => i + 1), [run]);
  const history = loaded.value;
  if (!history) return <Awaiting for={[loaded]} class="layout" />;

  const cutAfter = leaves - (count ?? run.metrics.clusters);
  const below = (
    <>
      <StepBar last={steps.length} cutAfter={cutAfter} />
      <div class="under">
        <LossPlot
          losses={history.losses}
          lastStep={steps.length}
          onStep={setStep}
          {...{ steps, unit, step, cutAfter }}
        />
        <CutPanel
          run={run}
          history={history}
          unit={unit}
          cut={found.cut.value}
          colours={found.colouring.value?.colours}
        />
      </div>
    </>
  );
  return (
    <>
      <Clustering
        run={run}
        found={found}
        unsaved={count !== null}
        map={{ history }}
        below={below}
        beside={can(run.method, "branches") && <Candidates run={run} />}
      />
      {preview && <Preview parent={run} name={preview} />}
    </>
  );
}
