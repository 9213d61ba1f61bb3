/** A linkage run. Its losses are distances or, for Ward, their squares. */
import { useApi } from "../../api/hooks";
import type { Run, Schemas } from "../../api/requests";
import { LossUnit } from "../../plots/lossUnit";
import { distanceUnit } from "../optics/unit";
import { Workbench } from "../run/Workbench";

export default function Linkage({ run }: { run: Run }) {
  const dataset = useApi<Schemas["Datasets"]>("/datasets").value?.find(({ name }) => name === run.dataset);
  const unit = dataset ? distanceUnit(run, dataset.geographic) : "";
  return (
    <LossUnit.Provider value={unit && run.parameters.linkage === "ward" ? `${unit}²` : unit}>
      <Workbench run={run} />
    </LossUnit.Provider>
  );
}
