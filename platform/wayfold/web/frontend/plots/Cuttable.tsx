/** A plot with a level line that the pointer or the arrow keys move. */
import type { ComponentChildren } from "preact";
import type { Area } from "./Axis";

interface Props {
  area: Area;
  /** The line's pixel, and what it stands for. */
  y: number;
  value: number;
  range: [least: number, most: number];
  onDrag: (y: number) => void;
  /** 1 is up, and -1 down. */
  onStep: (direction: number) => void;
  children: ComponentChildren;
}

const DIRECTIONS: Record<string, number> = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1 };

export function Cuttable({ area, y, value, range, onDrag, onStep, children }: Props) {
  function drag({ buttons, currentTarget, pointerId, clientY }: PointerEvent) {
    if (!buttons) return;
    const plot = currentTarget as Element;
    plot.setPointerCapture(pointerId);
    onDrag(clientY - plot.getBoundingClientRect().top);
  }

  function press(event: KeyboardEvent) {
    if (!DIRECTIONS[event.key]) return;
    event.preventDefault();
    onStep(DIRECTIONS[event.key]);
  }

  return (
    <svg class="cuttable" onPointerDown={drag} onPointerMove={drag}>
      {children}
      <g
        class="cut"
        transform={`translate(0,${y})`}
        tabindex={0}
        role="slider"
        aria-label="Cut"
        aria-valuemin={range[0]}
        aria-valuemax={range[1]}
        aria-valuenow={value}
        onKeyDown={press}
      >
        <line x1={area.left} x2={area.right} />
        <circle cx={area.right} r="5" />
      </g>
    </svg>
  );
}
