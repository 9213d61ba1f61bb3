/** Lines that stand for many trajectories, as centre lines and corridors do: thick, numbered and with arrowheads. */
import { PathLayer } from "@deck.gl/layers";
import { type Colour, css } from "../colours";
import type { Layers } from "./deck";
import { MOST_TAGS, type Tag } from "./tags";
import type { Project } from "./TrajectoryMap";

interface Route {
  cluster: number;
  /** Its pieces: it has several where it crosses the antimeridian. */
  line: [number, number][][];
  trajectories: number;
  colour: Colour;
  faint: boolean;
}

const MOST_ARROWS = 200;

/** Clusters as routes. If one is chosen, the others are faint. */
export const asRoutes = <T extends Omit<Route, "colour" | "faint">>(
  all: T[],
  colourOf: (cluster: number) => Colour,
  chosen: number | null,
) =>
  all.map((one) => ({
    ...one,
    colour: colourOf(one.cluster),
    faint: chosen !== null && chosen !== one.cluster,
  }));

/** A white casing keeps each line apart from what lies under it. */
function routeLayers(routes: Route[]): Layers {
  const most = routes.reduce((sofar, one) => Math.max(sofar, one.trajectories), 1);
  const data = routes.flatMap((one) => one.line.map((piece) => ({ ...one, piece })));
  return [2, 0].map(
    (casing) => () =>
      new PathLayer<(typeof data)[number]>({
        id: `routes-${casing}`,
        data,
        getPath: (one) => one.piece,
        getColor: (one) => [...(casing ? ([255, 255, 255] as const) : one.colour), one.faint ? 50 : 255],
        getWidth: (one) => casing + 2 + 3.5 * Math.sqrt(one.trajectories / most),
        widthUnits: "pixels",
        capRounded: true,
        jointRounded: true,
        pickable: !casing,
      }),
  );
}

/** It stands at the last of some pixels, and points the way that they go. */
export function Arrowhead({
  along,
  colour,
  scale = 1,
}: {
  along: number[][];
  colour: Colour;
  scale?: number;
}) {
  const [[x0, y0], [x1, y1]] = [along[0], along.at(-1)!];
  const degrees = (Math.atan2(y1 - y0, x1 - x0) * 180) / Math.PI;
  return (
    <polygon
      class="arrowhead"
      points="-4,-6 8,0 -4,6"
      fill={css(colour)}
      transform={`translate(${x1} ${y1}) rotate(${degrees}) scale(${scale})`}
    />
  );
}

/** The properties with which a map draws routes. Memoise them. */
export function routeDrawing(routes: Route[], directed: boolean) {
  const clear = routes.filter((one) => !one.faint && one.line.length);
  const tags = clear.slice(0, MOST_TAGS).map(({ cluster, line, colour }): Tag => {
    const points = line.flat();
    return {
      places: points.slice(Math.floor(0.75 * (points.length - 1)), -1).concat(points.toReversed()),
      text: String(cluster),
      colour,
    };
  });
  const overlay = (project: Project) =>
    directed &&
    clear
      .slice(0, MOST_ARROWS)
      .map(({ line, colour }) => <Arrowhead along={line.at(-1)!.slice(-4).map(project)} colour={colour} />);
  return { layers: routeLayers(routes), tags, overlay };
}
