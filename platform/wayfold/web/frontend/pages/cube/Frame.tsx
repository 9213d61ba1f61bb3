/** The cube's floor, far walls and labelled axes, as seen from the camera. */
import type { Scene } from "./scene";

interface Props {
  scene: Scene;
  /** The pixel and the depth of a place in the box. */
  project: (at: number[]) => number[];
}

const LEAST_APART = [46, 46, 13];

export function Frame({ scene: { axes, half, place }, project }: Props) {
  const [x, y, z] = half;
  const corners = [
    [-x, -y],
    [x, -y],
    [x, y],
    [-x, y],
  ];
  const extreme = (measure: (pixel: number[]) => number) =>
    corners.toSorted((a, b) => measure(project([...a, -z])) - measure(project([...b, -z])))[0];
  const [nearest, leftmost] = [extreme(([, down]) => -down), extreme(([across]) => across)];
  const [farX, farY] = [-nearest[0], -nearest[1]];
  const line = (...places: number[][]) => `M${places.map((at) => project(at).slice(0, 2)).join("L")}`;
  const walls = (height: number) => line([-farX, farY, height], [farX, farY, height], [farX, -farY, height]);
  const grid = [
    ...axes[0].marks.map(([value]) => line([place(0, value), -y, -z], [place(0, value), y, -z])),
    ...axes[1].marks.map(([value]) => line([-x, place(1, value), -z], [x, place(1, value), -z])),
    ...axes[2].marks.map(([value]) => walls(place(2, value))),
  ];
  const edges = [
    line(...[...corners, corners[0]].map((corner) => [...corner, -z])),
    walls(z),
    ...corners.filter((corner) => corner !== nearest).map((corner) => line([...corner, -z], [...corner, z])),
  ];

  const middle = project([0, 0, -z]);
  const labels = axes.map(({ title, marks }, axis) => {
    const along = (at: number) => project((axis === 2 ? [...leftmost, 0] : [...nearest, -z]).with(axis, at));
    const [start, centre, end] = [-half[axis], 0, half[axis]].map(along);
    const length = Math.hypot(end[0] - start[0], end[1] - start[1]);
    if (length < 40) return null; // It points at the camera.
    let out = [(start[1] - end[1]) / length, (end[0] - start[0]) / length];
    const isInward =
      axis === 2 ? out[0] > 0 : out[0] * (centre[0] - middle[0]) + out[1] * (centre[1] - middle[1]) < 0;
    if (isInward) out = [-out[0], -out[1]];
    const beside = ([left, top]: number[], gap: number) => ({
      x: left + gap * out[0],
      y: top + gap * out[1],
    });
    const stride = Math.ceil((LEAST_APART[axis] * (marks.length - 1)) / length) || 1;
    const widest = Math.max(0, ...marks.map(([, text]) => 6 * text.length));
    const heading = beside(centre, 32 + Math.abs(out[0]) * (widest - 8));
    const slope = (Math.atan2(out[0], -out[1]) * 180) / Math.PI;
    return (
      <g class="axis" aria-label={title}>
        {marks
          .filter((_, i) => i % stride === 0)
          .map(([value, text]) => (
            <text
              {...beside(along(place(axis, value)), 10)}
              text-anchor={out[0] < -0.3 ? "end" : out[0] > 0.3 ? "start" : "middle"}
            >
              {text}
            </text>
          ))}
        <text
          class="title"
          transform={`translate(${heading.x} ${heading.y}) rotate(${axis === 2 || Math.abs(slope) <= 90 ? slope : slope + 180})`}
        >
          {title}
        </text>
      </g>
    );
  });
  return (
    <svg class="frame">
      <path class="grid" d={grid.join("")} />
      <path d={edges.join("")} />
      {labels}
    </svg>
  );
}
