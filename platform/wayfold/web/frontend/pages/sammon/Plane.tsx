/** The plane of a projection: its cells, a dot for each trajectory, and a brush. */
import { useEffect, useRef } from "preact/hooks";
import type { Schemas } from "../../api/requests";
import { clusterColour, css, GREY } from "../../colours";
import { brief, withUnit } from "../../format";
import type { Paint } from "../../map/shapes";
import { MOST_TAGS } from "../../map/tags";
import type { Box } from "../../map/TrajectoryMap";
import { Brush, Brushed } from "../../parts/Brush";
import { useSize } from "../../parts/size";
import { Axis } from "../../plots/Axis";
import { ticks } from "../../plots/ticks";

interface Props {
  projection: Schemas["Projection"];
  cells: Schemas["Cells"];
  /** The part of the plane to show. */
  frame: number[];
  unit: string;
  paint: Paint;
  /** If given, the rows that it leaves out are grey. */
  stress?: Paint;
  brushed: Box | null;
  picked: number;
  onBrush: (box: Box | null) => void;
  onPick: (row: number | null) => void;
}

const [LEFT, BOTTOM, MARGIN] = [54, 34, 12];
const CLICK = 5;

export function Plane(props: Props) {
  const { projection, cells, frame, unit, paint, stress, brushed, picked, onBrush, onPick } = props;
  const [box, size] = useSize();
  const canvas = useRef<HTMLCanvasElement>(null);
  const [west, south, east, north] = frame;
  const [width, height] = [Math.max(size.width - LEFT, 30), Math.max(size.height - BOTTOM, 30)];
  const perPixel =
    Math.max((east - west) / (width - 2 * MARGIN), (north - south) / (height - 2 * MARGIN)) || 0.01;
  const [left, top] = [(west + east - width * perPixel) / 2, (south + north + height * perPixel) / 2];
  const pixel = ([x, y]: number[]) => [LEFT + (x - left) / perPixel, (top - y) / perPixel];
  const place = (x: number, y: number) => [left + (x - LEFT) * perPixel, top - y * perPixel];

  useEffect(() => {
    const pen = Object.assign(canvas.current!, {
      width: size.width * devicePixelRatio,
      height: size.height * devicePixelRatio,
    }).getContext("2d")!;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.rect(LEFT, 0, width, height);
    pen.clip();
    pen.strokeStyle = "white";
    pen.lineWidth = 1.5;
    cells.outlines.forEach((ring, cluster) => {
      const outline = new Path2D(`M${ring.map(pixel).join("L")}Z`);
      pen.fillStyle = `rgb(${clusterColour(cells.colouring.colours[cluster]).join(" ")} / 0.16)`;
      pen.fill(outline);
      pen.stroke(outline);
    });
    const radius = Math.min(Math.max(90 / Math.sqrt(projection.points.length), 1.3), 4);
    for (const colourOf of stress ? [(row: number) => paint(row) && GREY, stress] : [paint]) {
      projection.points.forEach((point, row) => {
        const [colour, [x, y]] = [colourOf(row), pixel(point)];
        if (!colour) return;
        pen.fillStyle = css(colour);
        pen.beginPath();
        pen.arc(x, y, radius, 0, 2 * Math.PI);
        pen.fill();
      });
    }
  }, [projection, cells, frame, paint, stress, size]);

  const drag = ([x0, y0, x1, y1]: number[]) => {
    if (x1 - x0 > CLICK || y1 - y0 > CLICK) return onBrush([...place(x0, y1), ...place(x1, y0)] as Box);
    const gaps = projection.points
      .map(pixel)
      .map(([x, y], row) => (paint(row) ? Math.hypot(x - x0, y - y0) : Infinity));
    const least = Math.min(...gaps);
    onPick(least <= 2 * CLICK ? gaps.indexOf(least) : null);
    if (least > 2 * CLICK) onBrush(null);
  };
  const area = { left: LEFT, top: 0, right: LEFT + width, bottom: height };
  return (
    <div class="plot plane" ref={box}>
      <canvas ref={canvas} role="img" aria-label="The projection. Near points are like trajectories" />
      <svg aria-hidden="true">
        <rect class="border" x={LEFT} y={0.5} width={width - 0.5} height={height} />
        <Axis
          side="bottom"
          area={area}
          grid={false}
          title={withUnit("First axis", unit)}
          marks={ticks(left + 12 * perPixel, left + (width - 12) * perPixel).map((x) => [
            pixel([x, 0])[0],
            brief(x),
          ])}
        />
        <Axis
          side="left"
          area={area}
          grid={false}
          title={withUnit("Second axis", unit)}
          marks={ticks(top - height * perPixel, top - 6 * perPixel).map((y) => [pixel([0, y])[1], brief(y)])}
        />
        {cells.centres.slice(0, MOST_TAGS).map((centre, cluster) => {
          const [x, y] = pixel(centre);
          return (
            x > LEFT &&
            y < height && (
              <text class="centre haloed" x={x} y={y}>
                {cluster}
              </text>
            )
          );
        })}
        {brushed && <Brushed corners={[brushed, brushed.slice(2)].map(pixel)} />}
        {picked >= 0 && <circle r={6} transform={`translate(${pixel(projection.points[picked])})`} />}
      </svg>
      <Brush onBox={drag} />
    </div>
  );
}
