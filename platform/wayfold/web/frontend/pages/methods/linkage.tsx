/** A linkage run. Its losses are distances or, for Ward, their squares. */
import type { Run } from "../../api/requests";
import { distanceUnit } from "../../format";
import { useShapes } from "../../map/shapes";
import { Workbench } from "../merges/Workbench";

export default function Linkage({ run }: { run: Run }) {
  const shapes = useShapes(run).value;
  const unit = shapes ? distanceUnit(run, shapes.geographic) : "";
  return <Workbench run={run} unit={unit && run.parameters.linkage === "ward" ? `${unit}²` : unit} />;
}
