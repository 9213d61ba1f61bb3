/** A uPlot chart that fills its box. */
import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { useSize } from "../parts/size";
import "uplot/dist/uPlot.min.css";

export const LINE = { stroke: "#1f5fa8", width: 1.5, points: { show: false } };

export function axis(label: string, more: uPlot.Axis = {}): uPlot.Axis {
  const [font, faint] = ["11px system-ui, sans-serif", { stroke: "#e8ebef", width: 1 }];
  return {
    label,
    font,
    labelFont: font,
    labelSize: 16,
    size: 24,
    gap: 2,
    stroke: "#57606a",
    grid: faint,
    ticks: { ...faint, size: 4 },
    ...more,
  };
}

interface Props {
  label: string;
  /** The chart is made anew when these change, so memoise them. */
  options: Omit<uPlot.Options, "width" | "height">;
  data: uPlot.AlignedData;
  /** Runs after every render. */
  update?: (plot: uPlot) => void;
}

export function Plot({ label, options, data, update }: Props) {
  const [box, size] = useSize();
  const plot = useRef<uPlot | null>(null);
  useEffect(() => {
    if (!size.width) return;
    plot.current = new uPlot({ legend: { show: false }, ...options, ...size }, data, box.current!);
    return () => plot.current!.destroy();
  }, [options, data, size]);
  useEffect(() => void (plot.current && update?.(plot.current)));
  return <div class="plot" ref={box} role="img" aria-label={label} />;
}
