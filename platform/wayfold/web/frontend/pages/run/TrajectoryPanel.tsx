/** A picked or typed trajectory: its density, and the steps that it took part in. */
import { useEffect, useRef } from "preact/hooks";
import { useParameter } from "../../address";
import { type Loaded, useApi } from "../../api/hooks";
import type { Dataset, Run, Schemas } from "../../api/requests";
import { Awaiting } from "../../parts/states";
import { DensityPlot } from "../../plots/DensityPlot";
import { useStep } from "./StepBar";

const MOST_STEPS = 60;

export function TrajectoryPanel({ run, member }: { run: Run; member: Loaded<Schemas["Member"]> }) {
  const [picked, pick] = useParameter("trajectory");
  const [step, setStep] = useStep();
  const dataset = useApi<Dataset[]>("/datasets").value?.find(({ name }) => name === run.dataset);
  const speedUnit = `${dataset?.geographic ? "m" : "units"} per ${dataset?.times === "absent" ? "step" : "second"}`;
  const found = member.value;
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => void (input.current!.value = picked ?? ""), [picked]);

  function submit(event: SubmitEvent) {
    event.preventDefault();
    pick(input.current!.value);
  }

  return (
    <section class="panel trajectory">
      <header>
        <h2>Trajectory</h2>
        <form class="row" onSubmit={submit}>
          <input aria-label="Trajectory id" placeholder="id" ref={input} />
          <button>Find</button>
        </form>
      </header>
      {picked === null ? (
        <p class="quiet">Click one on the map, or type its id.</p>
      ) : !found ? (
        <Awaiting for={[member]} />
      ) : (
        <>
          <p class="facts">
            {found.steps.length ? `Leaf ${found.leaf}, in` : "In"}{" "}
            {found.cluster < 0 ? "the noise" : `cluster ${found.cluster}`} of {run.name}
            {found.tree_cluster !== found.cluster && `, moved from ${found.tree_cluster}`}
            {found.outlier_score !== null && ` · outlier score ${found.outlier_score.toFixed(1)}`}
            {found.object !== found.trajectory && ` · object ${found.object}`}
            {found.label !== null && ` · label ${found.label}`}
            {found.leaf_size > 1 &&
              ` · the density is the mean of its leaf's ${found.leaf_size} trajectories`}
          </p>
          {found.density && <DensityPlot density={found.density} speedUnit={speedUnit} />}
          <div class="steps" role="group" aria-label="The steps that it took part in">
            {!!found.steps.length && <span class="quiet">Merged at</span>}
            {found.steps.map((one, i) =>
              Math.min(i, found.steps.length - 1 - i) < MOST_STEPS / 2 ? (
                <button aria-pressed={one === step} onClick={() => setStep(one)}>
                  {one}
                </button>
              ) : (
                i === MOST_STEPS / 2 && <span>…</span>
              ),
            )}
          </div>
        </>
      )}
    </section>
  );
}
