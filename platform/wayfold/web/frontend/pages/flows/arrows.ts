/** A flow map's counts as shapes on the map. */
import { LineLayer, ScatterplotLayer, SolidPolygonLayer } from "@deck.gl/layers";
import type { Schemas } from "../../api/requests";
import { type Colour, INK } from "../../colours";
import { near } from "../../map/camera";
import type { Layers } from "../../map/deck";
import type { Shapes } from "../../map/shapes";

type Flows = Schemas["Flows"];
type Point = [number, number];

/** All the moves from one cell to another. */
export interface Flow {
  key: string;
  origin: number;
  destination: number;
  moves: number;
  seconds: number | null;
  /** The moves of each cluster, the most first. */
  shares: [cluster: number | null, moves: number][];
}

const FRAMED_SHARE = 0.97;
const DEGREE = 111_320;
/** The widest arrow, in radii. */
const WIDEST = 0.45;

const grouped = <Row, Key>(rows: Row[], keyOf: (row: Row) => Key) => [...Map.groupBy(rows, keyOf)];

/** The flows of one time bin or of all, the busiest first. */
export function totals(rows: Flows["moves"], bin: number | null): Flow[] {
  const chosen = rows.filter((row) => bin === null || row.bin === bin);
  const sum = (some: typeof rows) => some.reduce((all, row) => all + row.moves, 0);
  return grouped(chosen, (row) => `${row.origin}-${row.destination}`)
    .map(([key, some]): Flow => {
      const [{ origin, destination, seconds }, moves] = [some[0], sum(some)];
      const shares = grouped(some, (row) => row.cluster)
        .map(([cluster, own]): Flow["shares"][number] => [cluster, sum(own)])
        .sort((a, b) => b[1] - a[1]);
      const mean = some.reduce((all, row) => all + row.moves * row.seconds!, 0) / moves;
      return { key, origin, destination, moves, shares, seconds: seconds === null ? null : mean };
    })
    .sort((a, b) => b.moves - a.moves);
}

/** Half an arrow on the right of the line between two centres, so that the two ways lie side by side. */
function halfArrow(from: Point, to: Point, width: number, radius: number, geographic: boolean): Point[] {
  const [across, up] = geographic ? [DEGREE * Math.cos(((from[1] + to[1]) * Math.PI) / 360), DEGREE] : [1, 1];
  const [dx, dy] = [((geographic ? near(to[0], from[0]) : to[0]) - from[0]) * across, (to[1] - from[1]) * up];
  const length = Math.hypot(dx, dy);
  const [gap, barb] = [Math.min(0.07 * radius, length / 6), 0.5 * width + 0.05 * radius];
  const neck = Math.max(length - gap - 1.3 * (width + barb), length / 2);
  const corners = [
    [gap, 0],
    [length - gap, 0],
    [neck, width + barb],
    [neck, width],
    [gap, width],
  ];
  return corners.map(([forward, right]) => [
    from[0] + (forward * dx + (right + 0.015 * radius) * dy) / length / across,
    from[1] + (forward * dy - (right + 0.015 * radius) * dx) / length / up,
  ]);
}

/** The busiest cells, which together have nearly all the visits, as fixes for the camera to fit. */
export function busyPart(shapes: Shapes, { cells, visits }: Flows): Shapes {
  const counts = grouped(visits, (row) => row.cell)
    .map(([cell, rows]) => ({ cell, count: rows.reduce((all, row) => all + row.visits, 0) }))
    .sort((a, b) => b.count - a.count);
  let left = FRAMED_SHARE * counts.reduce((all, { count }) => all + count, 0);
  const corners = counts
    .filter(({ count }) => (left -= count) + count > 0)
    .flatMap(({ cell }) => cells[cell].outline);
  const offsets = corners.flatMap((corner) =>
    (corner as Point).map((value, axis) => value - shapes.origin[axis]),
  );
  return { ...shapes, fixes: Float32Array.from(offsets) };
}

interface Drawing {
  map: Flows;
  flows: Flow[];
  /** The moves of the widest arrow. */
  most: number;
  geographic: boolean;
  withCells: boolean;
  colourOf: (flow: Flow) => Colour;
}

export function flowLayers({ map, flows, most, geographic, withCells, colourOf }: Drawing): Layers {
  const radius = map.parameters.radius!;
  const centre = (cell: number): Point => [map.cells[cell].x, map.cells[cell].y];
  const rings = withCells ? map.cells.map((cell) => cell.outline as Point[]) : [];
  const walls = rings.flatMap((ring) => ring.map((corner, i) => [ring.at(i - 1)!, corner]));
  // The map stretches towards the poles, and equal counts must still look equally wide.
  const shrink = (from: number, to: number) =>
    geographic ? Math.cos(((map.cells[from].y + map.cells[to].y) * Math.PI) / 360) : 1;
  const arrows = flows.toReversed().map((flow) => {
    const size = (radius * shrink(flow.origin, flow.destination)) / shrink(0, 0);
    const width = (size * WIDEST * flow.moves) / most;
    return {
      flow,
      shape: halfArrow(centre(flow.origin), centre(flow.destination), width, size, geographic),
    };
  });
  const ends = grouped(map.visits, (row) => row.cell)
    .map(([cell, rows]) => ({ cell, count: rows.reduce((all, row) => all + row.starts + row.ends, 0) }))
    .filter(({ count }) => count);
  const mostEnds = ends.reduce((all, { count }) => Math.max(all, count), 1);
  return [
    () =>
      new LineLayer<Point[]>({
        id: "flow-cells",
        data: walls,
        getSourcePosition: ([from]) => from,
        getTargetPosition: ([, to]) => to,
        getColor: [205, 211, 218],
      }),
    // However few its moves, an arrow is a pixel wide.
    () =>
      new LineLayer<(typeof arrows)[number]>({
        id: "flow-spines",
        data: arrows,
        getSourcePosition: ({ shape }) => shape[0],
        getTargetPosition: ({ shape }) => shape[1],
        getColor: ({ flow }) => [...colourOf(flow), 110],
        pickable: true,
      }),
    () =>
      new SolidPolygonLayer<(typeof arrows)[number]>({
        id: "flow-arrows",
        data: arrows,
        getPolygon: ({ shape }) => shape,
        getFillColor: ({ flow }) => [...colourOf(flow)],
        pickable: true,
      }),
    () =>
      new ScatterplotLayer<(typeof ends)[number]>({
        id: "flow-ends",
        data: ends,
        getPosition: ({ cell }) => centre(cell),
        getRadius: ({ count }) => 5.5 * Math.sqrt(count / mostEnds),
        radiusUnits: "pixels",
        getFillColor: [255, 255, 255],
        getLineColor: [...INK],
        lineWidthUnits: "pixels",
        stroked: true,
      }),
  ];
}
