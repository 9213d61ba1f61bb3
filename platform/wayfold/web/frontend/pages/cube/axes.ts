/** The range, title and marks of each axis of the cube. */
import { brief, multiples, roundStep, ticks } from "../../plots/ticks";
import type { Fixes } from "./scene";

export interface Axis {
  title: string;
  low: number;
  high: number;
  marks: [value: number, text: string][];
}

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const MOST_MARKS = 8;
const STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800].concat(
  [1, 2, 3, 6, 12, 24, 48, 168, 336].map((hours) => hours * HOUR),
);
/** The usual length of each cycle. */
export const CYCLES: Record<string, number> = {
  hour: HOUR,
  day: DAY,
  week: 7 * DAY,
  month: 31 * DAY,
  season: 92 * DAY,
  year: 365 * DAY,
};
const MONDAY = Date.UTC(2001, 0) / 1000; // It began a year, and not a leap year.

const written = (seconds: number, timeZone: string, parts: Intl.DateTimeFormatOptions) =>
  new Date(1000 * seconds).toLocaleString("en-GB", { timeZone, hourCycle: "h23", ...parts });

/** What a clock in the zone shows at a moment, as seconds since 1970. */
function onTheClock(seconds: number, timeZone: string): number {
  const shown = new Date(1000 * seconds).toLocaleString("sv-SE", { timeZone });
  return Date.parse(`${shown.replace(" ", "T")}Z`) / 1000 || seconds;
}

/** Round readings of a clock between two others, and the step between them. */
function roundTimes(low: number, high: number): [number[], number] {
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

function dated(low: number, high: number, zone: string): Axis["marks"] {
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
  const moment = (reading: number) => {
    const guess = 2 * reading - onTheClock(reading, zone);
    return guess + reading - onTheClock(guess, zone);
  };
  return readings.map((reading) => [moment(reading), written(reading, "UTC", parts)]);
}

function elapsed(low: number, high: number): [string, Axis["marks"]] {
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

export function timeAxis({ time, times, timezone }: Fixes, least: number, most: number): Axis {
  if (time === "both") {
    const marks = multiples(0, 100, 25).map((share): [number, string] => [share / 100, `${share}%`]);
    return { title: "Share of the trajectory's duration", low: 0, high: 1, marks };
  }
  const [low, high] =
    time in CYCLES ? [0, Math.max(most, CYCLES[time])] : [least, most > least ? most : least + 1];
  if (time === "recorded" && times === "absolute") {
    const years = new Set([low, high].map((one) => written(one, timezone, { year: "numeric" })));
    return {
      title: `Time, ${[...years].join(" to ")}, ${timezone}`,
      low,
      high,
      marks: dated(low, high, timezone),
    };
  }
  if (time === "year" && high < 2 * CYCLES.year) {
    const marks = roundTimes(MONDAY, MONDAY + high)[0].map((one): [number, string] => [
      one - MONDAY,
      written(one, "UTC", { month: "short" }),
    ]);
    return { title: `Time of year, ${timezone}`, low, high, marks };
  }
  if (time === "week" && high < 2 * CYCLES.week) {
    const marks = multiples(0, high, DAY).map((one): [number, string] => [
      one,
      written(MONDAY + one, "UTC", { weekday: "short" }),
    ]);
    return { title: `Time of week, ${timezone}`, low, high, marks };
  }
  const [unit, marks] = elapsed(low, high);
  const since = { recorded: "as recorded", start: "since the start", end: "from the end" }[time];
  const cycle = `since ${time === "day" ? "midnight" : `the ${time} began`}, ${timezone}`;
  return { title: `${unit} ${since ?? cycle}`, low, high, marks };
}

export function groundAxis(title: string, low: number, high: number, most: number): Axis {
  const text = (value: number) =>
    title === "Longitude" || title === "Latitude"
      ? `${+(value - 360 * Math.trunc(value / 180.000001)).toFixed(6)}°`
      : high - low > Math.abs(low) / 10
        ? brief(value)
        : value.toLocaleString("en-US");
  return { title, low, high, marks: ticks(low, high, most).map((value) => [value, text(value)]) };
}
