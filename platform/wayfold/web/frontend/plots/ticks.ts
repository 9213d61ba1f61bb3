/** Round values for an axis that is drawn by hand. */

export type Mark = [value: number, text: string];

/** The multiples of a step from `low` to `high`, counted from `zero`. */
export function multiples(low: number, high: number, step: number, zero = 0): number[] {
  const [first, last] = [Math.ceil((low - zero) / step - 1e-9), Math.floor((high - zero) / step + 1e-9)];
  return Array.from({ length: last - first + 1 }, (_, i) => +(zero + (first + i) * step).toPrecision(13));
}

/** The least of 1, 2, 5, 10, 20 and so on that is no less than a value. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least)!;
}

export const ticks = (low: number, high: number, most = 6) =>
  high > low ? multiples(low, high, roundStep((high - low) / most)) : [low];
