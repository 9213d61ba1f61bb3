/** Round times for an axis: dates by the clock of a zone, or time that has passed. */
import { type Mark, multiples, roundStep, ticks } from "./ticks";

const MINUTE = 60;
export const [HOUR, DAY] = [3600, 86_400];
const MOST_MARKS = 8;
const STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800].concat(
  [1, 2, 3, 6, 12, 24, 48, 168, 336].map((hours) => hours * HOUR),
);
export const MONDAY = Date.UTC(2001, 0) / 1000; // It began a year, and not a leap year.

export const onCalendar = (seconds: number, timeZone: string, parts: Intl.DateTimeFormatOptions) =>
  new Date(1000 * seconds).toLocaleString("en-GB", { timeZone, hourCycle: "h23", ...parts });

/** What a clock in the zone shows at a moment, as seconds since 1970. */
function onTheClock(seconds: number, timeZone: string): number {
  const shown = new Date(1000 * seconds).toLocaleString("sv-SE", { timeZone });
  return Date.parse(`${shown.replace(" ", "T")}Z`) / 1000 || seconds;
}

/** Round readings of a clock between two others, and the step between them. */
export function roundTimes(low: number, high: number): [number[], number] {
  const step = STEPS.find((one) => one >= (high - low) / MOST_MARKS);
  if (step) return [multiples(low, high, step, MONDAY), step];
  const month = (365.25 * DAY) / 12;
  const least = (high - low) / MOST_MARKS / month;
  const months = [1, 2, 3, 6].find((one) => one >= least) ?? 12 * roundStep(Math.max(least / 12, 1));
  const starts = multiples(low / month - 1, high / month + 1, months, -1970 * 12).map(
    (one) => Date.UTC(1970, one) / 1000,
  );
  return [starts.filter((one) => low <= one && one <= high), months * month];
}

export function datedMarks(low: number, high: number, zone: string): Mark[] {
  const [readings, step] = roundTimes(onTheClock(low, zone), onTheClock(high, zone));
  const parts: Intl.DateTimeFormatOptions =
    step >= 360 * DAY
      ? { year: "numeric" }
      : step >= 28 * DAY
        ? { month: "short", year: "numeric" }
        : step >= DAY
          ? { day: "numeric", month: "short" }
          : step >= MINUTE
            ? { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" }
            : { timeStyle: "medium" };
  const timeOf = (reading: number) => {
    const guess = 2 * reading - onTheClock(reading, zone);
    return guess + reading - onTheClock(guess, zone);
  };
  return readings.map((reading) => [timeOf(reading), onCalendar(reading, "UTC", parts)]);
}

/** The unit, and the marks in it. */
export function elapsedMarks(low: number, high: number): [string, Mark[]] {
  const span = high - low;
  const [unit, size] =
    span > 3 * DAY
      ? ["Days", DAY]
      : span > 3 * HOUR
        ? ["Hours", HOUR]
        : span > 3 * MINUTE
          ? ["Minutes", MINUTE]
          : ["Seconds", 1];
  const step =
    unit === "Hours" ? STEPS.find((one) => one >= Math.max(span / MOST_MARKS, HOUR))! / HOUR : null;
  const values = step ? multiples(low / size, high / size, step) : ticks(low / size, high / size, MOST_MARKS);
  return [unit, values.map((value) => [value * size, value.toLocaleString("en-US")])];
}
