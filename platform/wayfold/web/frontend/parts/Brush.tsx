/** A surface over its parent on which a drag draws a box. */
import { useState } from "preact/hooks";

type Pixels = [left: number, top: number, right: number, bottom: number];

const ordered = ([x0, y0, x1, y1]: number[]): Pixels => [
  Math.min(x0, x1),
  Math.min(y0, y1),
  Math.max(x0, x1),
  Math.max(y0, y1),
];

/** The outline of a box, from the pixels of two opposite corners. */
export const Brushed = ({ corners: [[x0, y0], [x1, y1]] }: { corners: number[][] }) => (
  <path class="brushed" d={`M${x0},${y0}H${x1}V${y1}H${x0}Z`} />
);

export function Brush({ onBox }: { onBox: (box: Pixels) => void }) {
  const [corners, setCorners] = useState<number[] | null>(null);

  return (
    <div
      class="brush"
      onPointerDown={({ currentTarget, pointerId, offsetX, offsetY }) => {
        currentTarget.setPointerCapture(pointerId);
        setCorners([offsetX, offsetY, offsetX, offsetY]);
      }}
      onPointerMove={({ offsetX, offsetY }) =>
        corners && setCorners([corners[0], corners[1], offsetX, offsetY])
      }
      onPointerUp={({ offsetX, offsetY }) => {
        if (corners) onBox(ordered([corners[0], corners[1], offsetX, offsetY]));
        setCorners(null);
      }}
    >
      {corners && (
        <svg>
          <Brushed corners={[corners, corners.slice(2)]} />
        </svg>
      )}
    </div>
  );
}
