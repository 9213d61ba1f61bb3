/** A TraClass run: regions and routes by class, the confusion matrix, the features and each answer's reasons. */
import { PolygonLayer } from "@deck.gl/layers";
import { useMemo } from "preact/hooks";
import { useNumber, useParameter } from "../../address";
import { useApi } from "../../api/hooks";
import { path, type Run, type Schemas, withQuery } from "../../api/requests";
import { clusterColour, type Colour } from "../../colours";
import { useRunShapes } from "../../map/shapes";
import { TrajectoryMap } from "../../map/TrajectoryMap";
import { Swatch } from "../../parts/runs";
import { Awaiting } from "../../parts/states";
import { Confusion, Tally, useCell } from "../traclass/Confusion";
import { arrows, grey, lineLayers, lineTag, Warnings } from "../traclass/drawing";
import { Features } from "../traclass/Features";
import "../traclass/traclass.css";
import { Verdict } from "../traclass/Verdict";

type Report = Schemas["ClassifierReport"];

const [MOST_IN_LEGEND, INK] = [8, [31, 35, 40] as Colour];

/** The regions and routes. If some features are `stressed`, the others fade. */
function patterns(report: Report, stressed: number[] | null) {
  const colourOf = (label: string | null) => clusterColour(report.classes.indexOf(label!));
  const shown = report.features.filter((one) => stressed?.includes(one.feature) ?? true);
  const lines = report.routes.map((route) => ({
    ...route,
    feature: report.features.find((one) => one.kind === "route" && one.routes[0] === route.cluster)!.feature,
    colour: colourOf(route.label),
    faint: !shown.some((one) => one.routes.includes(route.cluster)),
  }));
  const regions = report.features.flatMap((one) =>
    one.polygons.map((rings) => ({
      rings,
      feature: one.feature,
      colour: colourOf(one.label),
      faint: !shown.includes(one),
    })),
  );
  const rectangles = () =>
    new PolygonLayer<(typeof regions)[number]>({
      id: "regions",
      data: regions,
      getPolygon: (one) => one.rings,
      getFillColor: (one) => [...one.colour, one.faint ? 0 : stressed ? 50 : 22],
      getLineColor: (one) => [...one.colour, one.faint ? 50 : 255],
      getLineWidth: 2.5,
      lineWidthUnits: "pixels",
    });
  const numbered = lines.filter((one) => !one.faint).map((one) => lineTag(one));
  const corners = regions
    .filter((one) => stressed && !one.faint)
    .map(({ rings, feature, colour }) => ({ places: rings[0], text: String(feature), colour }));
  return {
    lines,
    tags: stressed ? [...corners, ...numbered] : [],
    layers: [rectangles, ...lineLayers(lines)],
  };
}

export default function Traclass({ run }: { run: Run }) {
  const shapes = useRunShapes(run);
  const loaded = useApi<Report>(path`/runs/${run.name}/classifier`);
  const drawn = useApi<Schemas["DrawnAnswers"]>(path`/runs/${run.name}/answers`);
  const [picked, pick] = useParameter("trajectory");
  const [feature, chooseFeature] = useNumber("feature");
  const [coloured, setColoured] = useParameter("colour");
  const verdict = useApi<Schemas["Prediction"][]>(
    picked && withQuery(path`/runs/${run.name}/predictions`, { id: picked }),
  );
  const { cell } = useCell();
  const [report, answers, names] = [loaded.value, drawn.value, shapes.value?.names];

  const reasons = verdict.value?.[0].reasons.map((one) => one.feature);
  const stressed = feature !== null ? [feature] : reasons?.length ? reasons : null;
  const shown = useMemo(() => report && patterns(report, stressed), [report, stressed?.join()]);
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
    return <Awaiting for={[shapes, loaded, drawn]} class="subroutes" />;

  return (
    <div class="subroutes classifier">
      <Features report={report} />
      <TrajectoryMap
        shapes={shapes.value}
        paint={paint}
        stress={stress}
        layers={shown.layers}
        tags={shown.tags}
        overlay={run.parameters.directed ? arrows(shown.lines) : undefined}
        onPick={pick}
        onPoint={(_, one) => chooseFeature(one?.feature ?? null)}
      >
        <button
          aria-pressed={!!coloured}
          title="Colour each trajectory by its predicted class"
          onClick={() => setColoured(coloured ? null : 1)}
        >
          Predictions
        </button>
        {report.classes.length <= MOST_IN_LEGEND &&
          report.classes.map((label, i) => (
            <span>
              <Swatch colour={clusterColour(i)} /> {label}
            </span>
          ))}
      </TrajectoryMap>
      <aside>
        <Warnings warnings={report.warnings} />
        {report.confusion.length ? <Confusion run={run} report={report} /> : <Tally report={report} />}
        <Verdict loaded={verdict} listed={shapes.value.names.filter((_, row) => inCell(row))} />
      </aside>
    </div>
  );
}
