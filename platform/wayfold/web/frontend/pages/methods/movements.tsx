/** Most likely movements: ask between two places, or about one cell, in one period or two. */
import { useState } from "preact/hooks";
import { setParameter, useFlag } from "../../address";
import { useApi } from "../../api/hooks";
import { path, type Run, type Schemas } from "../../api/requests";
import { near } from "../../map/camera";
import { useShapes } from "../../map/shapes";
import type { Box } from "../../map/TrajectoryMap";
import { Layout } from "../../parts/layout";
import { Awaiting } from "../../parts/states";
import { Period } from "../movements/Period";
import { Asking, type End, useQuestion } from "../movements/Question";
import { Validation } from "../movements/Validation";
import "../movements/movements.css";

export default function Movements({ run }: { run: Run }) {
  const shapes = useShapes(run);
  const timetable = useApi<Schemas["Timetable"]>(path`/runs/${run.name}/timetable`);
  const question = useQuestion();
  const [drawing, setDrawing] = useState<End | null>(null);
  const [comparing, toggleComparing] = useFlag("compare");
  if (!shapes.value || !timetable.value) return <Awaiting for={[shapes, timetable]} class="layout" />;
  const { geographic } = shapes.value;

  /** Longitudes on the first copy of the world, and no more digits than a click can mean. */
  const written = (values: number[]) => {
    const turns = geographic ? near(values[0], 0) - values[0] : 0;
    const digits = geographic ? 5 : Math.max(2 - Math.floor(Math.log10(run.parameters.cell as number)), 0);
    const placed = values.map((value, i) => (i % 2 || !geographic ? value : Math.min(value + turns, 360)));
    return placed.map((value) => +value.toFixed(Math.min(digits, 20))).join(",");
  };
  const drawn = (box: Box) => {
    setParameter(drawing!, written(box));
    setDrawing(drawing === "from" && !question.to ? "to" : null);
  };

  const panels = [
    <Asking question={question} drawing={drawing} onDraw={setDrawing} />,
    <Validation run={run} geographic={geographic} />,
  ];
  return (
    <Layout left={panels} leftWidth="315px">
      <div class="periods">
        {(comparing ? ["", "2"] : [""]).map((suffix) => (
          <Period
            key={suffix}
            run={run}
            suffix={suffix}
            shapes={shapes.value!}
            timetable={timetable.value!}
            question={question}
            drawing={drawing}
            onBox={drawn}
            onStopDrawing={() => setDrawing(null)}
            onPoint={(at) => setParameter("cell", written(at.slice(0, 2)))}
          >
            {(suffix || !comparing) && (
              <button onClick={toggleComparing}>{comparing ? "Close" : "Compare with another period"}</button>
            )}
          </Period>
        ))}
      </div>
    </Layout>
  );
}
