/** The times of groups as text: in UTC where they are dates, and else in seconds. */

const ROUND_SECONDS = [
  ...[0.01, 0.1, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800],
  ...[1, 2, 3, 6, 12, 24, 48, 168, 720, 2160, 8760].map((hours) => 3600 * hours),
];

export function instant(t: number, absolute: boolean): string {
  return absolute ? new Date(1000 * t).toISOString().slice(0, 19).replace("T", " ") : `${+t.toFixed(2)} s`;
}

/** At most about `count` round times in a period, each with a label that leaves out what they share. */
export function ticks([start, end]: number[], count: number, absolute: boolean): [number, string][] {
  const least = (end - start) / count;
  const fitting = absolute ? ROUND_SECONDS : [1, 2, 5].map((n) => n * 10 ** Math.floor(Math.log10(least)));
  const step = fitting.find((one) => one >= least) ?? 10 ** Math.ceil(Math.log10(least));
  const [from, to] = step >= 86400 ? [0, 10] : end - start > 86400 ? [5, 16] : [11, step < 60 ? 19 : 16];
  const first = Math.ceil(start / step);
  return Array.from({ length: Math.floor(end / step) - first + 1 }, (_, i) => {
    const t = (first + i) * step;
    return [t, absolute ? instant(t, true).slice(from, to) : String(+t.toPrecision(12))];
  });
}
