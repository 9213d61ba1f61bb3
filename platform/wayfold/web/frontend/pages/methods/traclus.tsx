/** A TRACLUS run: its corridors on the map, their segments, and the curve that chose eps. */
import { LineLayer } from "@deck.gl/layers";
import { useMemo } from "preact/hooks";
import { useFlag, useNumber } from "../../address";
import { useApi } from "../../api/hooks";
import { getPacked, path, type Run, type Schemas, withQuery } from "../../api/requests";
import { clusterColour, grey } from "../../colours";
import { lengthUnit, percent, rounded, whole, withUnit } from "../../format";
import { asRoutes, routeDrawing } from "../../map/routes";
import { useShapes } from "../../map/shapes";
import { TrajectoryMap } from "../../map/TrajectoryMap";
import { Toggle } from "../../parts/controls";
import { Layout, Panel } from "../../parts/layout";
import { Awaiting, Problem } from "../../parts/states";
import { Choice, MOST_ROWS, Table } from "../../parts/Table";
import { EntropyCurve } from "../traclus/EntropyCurve";

interface Segments {
  origin: [number, number];
  clusters: Int32Array;
  ends: Float32Array;
}

function segmentLayer({ origin, clusters, ends }: Segments) {
  const at = (i: number): [number, number] => [origin[0] + ends[i], origin[1] + ends[i + 1]];
  return new LineLayer({
    id: "segments",
    data: clusters,
    getSourcePosition: (_, { index }) => at(4 * index),
    getTargetPosition: (_, { index }) => at(4 * index + 2),
    getColor: (cluster: number) => [...clusterColour(cluster), 110],
  });
}

export default function Traclus({ run }: { run: Run }) {
  const shapes = useShapes(run);
  const loaded = useApi<Schemas["CorridorReport"]>(path`/runs/${run.name}/corridors`);
  const [[chosen, choose], [all]] = [useNumber("corridor"), useFlag("segments")];
  const segments = useApi<Segments>(
    all || chosen !== null ? withQuery(path`/runs/${run.name}/segments`, { cluster: chosen }) : null,
    { read: getPacked },
  ).value;
  const report = loaded.value;
  const drawing = useMemo(() => {
    const routes = routeDrawing(
      asRoutes(report?.corridors ?? [], clusterColour, chosen),
      !!run.parameters.directed,
    );
    return segments ? { ...routes, layers: [() => segmentLayer(segments), ...routes.layers] } : routes;
  }, [report, chosen, segments]);
  if (!shapes.value || !report) return <Awaiting for={[shapes, loaded]} class="layout" />;

  const unit = lengthUnit(shapes.value.geographic);
  const { eps, min_lns, min_trajectories } = run.parameters as Record<string, number>;
  const covered = `${percent(run.metrics.length_in_corridors, 0)} of the length of ${whole(run.metrics.segments)} segments`;
  const panels = (
    <>
      {report.warnings.map((warning) => (
        <Problem error={warning} />
      ))}
      <Panel title="Corridors" class="corridors fills" tools={<span class="quiet">{covered}</span>}>
        <Table
          rows={report.corridors}
          empty="No stretch is shared by enough trajectories."
          limit={[MOST_ROWS, "The export has all."]}
          keyOf={(one) => one.cluster}
          chosen={chosen}
          onChoose={choose}
          columns={[
            {
              title: "Corridor",
              cell: ({ cluster }) => <Choice colour={clusterColour(cluster)}>{cluster}</Choice>,
            },
            {
              title: "Trajectories",
              meaning: "Those that have a segment in it",
              number: (one) => whole(one.trajectories),
            },
            { title: "Segments", number: (one) => whole(one.segments) },
            {
              title: withUnit("Length", unit),
              meaning: "It has none where too few segments lie side by side to give a line",
              number: (one) => rounded(one.length || null),
            },
          ]}
        />
      </Panel>
      <Panel title="Neighbourhoods" class={report.curve.length ? "under" : ""}>
        <p class="quiet">
          eps is {rounded(eps)} {unit}, {report.curve.length ? "where the entropy is least" : "as given"}. A
          core has {min_lns} neighbours, and a corridor {min_trajectories} trajectories.
        </p>
        {!!report.curve.length && <EntropyCurve curve={report.curve} eps={eps} unit={unit} />}
      </Panel>
    </>
  );
  return (
    <Layout right={panels} rightWidth="400px">
      <TrajectoryMap
        {...drawing}
        shapes={shapes.value}
        paint={grey}
        onPoint={(_, one) => choose(one?.cluster ?? null)}
      >
        <Toggle name="segments" title="Colour the segments of every corridor">
          Segments
        </Toggle>
      </TrajectoryMap>
    </Layout>
  );
}
