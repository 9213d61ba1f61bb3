/** A TraClass run: regions and routes by class, the confusion matrix, the features and each answer's reasons. */
import { useMemo } from "preact/hooks";
import { useFlag, useNumber, useParameter } from "../../address";
import { useApi } from "../../api/hooks";
import { path, type Run, type Schemas, withQuery } from "../../api/requests";
import { clusterColour, grey, INK } from "../../colours";
import { useShapes } from "../../map/shapes";
import { TrajectoryMap } from "../../map/TrajectoryMap";
import { Toggle } from "../../parts/controls";
import { Key } from "../../parts/facts";
import { Layout } from "../../parts/layout";
import { Awaiting, Problem } from "../../parts/states";
import { Confusion, Tally, useCell } from "../traclass/Confusion";
import { Importance } from "../traclass/Importance";
import { type ClassifierReport, patternDrawing } from "../traclass/patterns";
import { Verdict } from "../traclass/Verdict";
import "../traclass/traclass.css";

const MOST_IN_LEGEND = 8;

export default function Traclass({ run }: { run: Run }) {
  const shapes = useShapes(run);
  const loaded = useApi<ClassifierReport>(path`/runs/${run.name}/classifier`);
  const drawn = useApi<Schemas["DrawnAnswers"]>(path`/runs/${run.name}/answers`);
  const [picked, pick] = useParameter("trajectory");
  const [feature, chooseFeature] = useNumber("feature");
  const [coloured] = useFlag("colour");
  const verdict = useApi<Schemas["Prediction"][]>(
    picked && withQuery(path`/runs/${run.name}/predictions`, { id: picked }),
  );
  const { cell } = useCell();
  const [report, answers, names] = [loaded.value, drawn.value, shapes.value?.names];

  const reasons = verdict.value?.[0].reasons.map((one) => one.feature);
  const stressed = feature !== null ? [feature] : reasons?.length ? reasons : null;
  const shown = useMemo(
    () => report && patternDrawing(report, stressed, !!run.parameters.directed),
    [report, stressed?.join()],
  );
  const paint = useMemo(
    () => (coloured && answers && !cell ? (row: number) => clusterColour(answers.predicted[row]) : grey),
    [coloured, answers, !cell],
  );
  const inCell = (row: number) =>
    !!cell && (cell[0] < 0 || answers!.actual[row] === cell[0]) && answers!.given[row].includes(cell[1]);
  const stress = useMemo(() => {
    if (!answers || !names || (!cell && picked === null)) return undefined;
    return (row: number) => ((picked === null ? inCell(row) : names[row] === picked) ? INK : null);
  }, [answers, names, cell?.join(), picked]);
  if (!shapes.value || !report || !shown || !answers)
    return <Awaiting for={[shapes, loaded, drawn]} class="layout" />;

  const panels = (
    <>
      {report.warnings.map((warning) => (
        <Problem error={warning} />
      ))}
      {report.confusion.length ? <Confusion run={run} report={report} /> : <Tally report={report} />}
      <Verdict run={run} loaded={verdict} listed={shapes.value.names.filter((_, row) => inCell(row))} />
    </>
  );
  return (
    <Layout left={<Importance report={report} />} leftWidth="330px" right={panels} rightWidth="400px">
      <TrajectoryMap
        {...shown}
        shapes={shapes.value}
        paint={paint}
        stress={stress}
        onPick={pick}
        onPoint={(_, one) => chooseFeature(one?.feature ?? null)}
      >
        <Toggle name="colour" title="Colour each trajectory by its predicted class">
          Predictions
        </Toggle>
        {report.classes.length <= MOST_IN_LEGEND &&
          report.classes.map((label, i) => <Key colour={clusterColour(i)}>{label}</Key>)}
      </TrajectoryMap>
    </Layout>
  );
}
