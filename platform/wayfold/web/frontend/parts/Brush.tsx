/** A surface over its parent on which a drag draws a box. */
import { useState } from "preact/hooks";

type Pixels = [left: number, top: number, right: number, bottom: number];

const ordered = ([x0, y0, x1, y1]: number[]): Pixels => [
  Math.min(x0, x1),
  Math.min(y0, y1),
  Math.max(x0, x1),
  Math.max(y0, y1),
];

export function Brush({ onBox }: { onBox: (box: Pixels) => void }) {
  const [corners, setCorners] = useState<number[] | null>(null);
  const [left, top, right, bottom] = ordered(corners ?? [0, 0, 0, 0]);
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
        <i
          style={{
            left: `${left}px`,
            top: `${top}px`,
            width: `${right - left}px`,
            height: `${bottom - top}px`,
          }}
        />
      )}
    </div>
  );
}
