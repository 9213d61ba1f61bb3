/** A trajectory's cluster, its density, and the steps that it took part in. */
import { useDatasets } from "../../api/hooks";
import type { Run, Schemas } from "../../api/requests";
import { lengthUnit } from "../../format";
import { DensityPlot } from "../../plots/DensityPlot";
import { useStep } from "../merges/StepBar";

const MOST_STEPS = 60;

export function Membership({ run, found }: { run: Run; found: Schemas["Member"] }) {
  const [step, setStep] = useStep();
  const dataset = useDatasets().value?.find(({ name }) => name === run.dataset);
  const speedUnit = `${lengthUnit(dataset?.geographic)} per ${dataset?.times === "absent" ? "step" : "second"}`;
  return (
    <>
      <p class="facts">
        {found.steps.length ? `Leaf ${found.leaf}, in` : "In"}{" "}
        {found.cluster < 0 ? "the noise" : `cluster ${found.cluster}`} of {run.name}
        {found.tree_cluster !== found.cluster && `, moved from ${found.tree_cluster}`}
        {found.outlier_score !== null && ` · outlier score ${found.outlier_score.toFixed(1)}`}
        {found.object !== found.trajectory && ` · object ${found.object}`}
        {found.label !== null && ` · label ${found.label}`}
        {found.leaf_size > 1 && ` · the density is the mean of its leaf's ${found.leaf_size} trajectories`}
      </p>
      {found.density && <DensityPlot density={found.density} speedUnit={speedUnit} />}
      <div class="chips" role="group" aria-label="The steps that it took part in">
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
  );
}
