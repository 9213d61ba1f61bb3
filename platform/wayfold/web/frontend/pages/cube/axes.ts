/** The range, title and marks of each axis of the cube. */
import { brief } from "../../format";
import { type Mark, multiples, ticks } from "../../plots/ticks";
import { datedMarks, DAY, elapsedMarks, HOUR, MONDAY, onCalendar, roundTimes } from "../../plots/times";
import type { Fixes } from "./scene";

export interface CubeAxis {
  title: string;
  low: number;
  high: number;
  marks: Mark[];
}

/** The usual length of each cycle. */
export const CYCLES: Record<string, number> = {
  hour: HOUR,
  day: DAY,
  week: 7 * DAY,
  month: 31 * DAY,
  season: 92 * DAY,
  year: 365 * DAY,
};

export function timeAxis({ time, times, timezone }: Fixes, least: number, most: number): CubeAxis {
  if (time === "both") {
    const marks = multiples(0, 100, 25).map((share): Mark => [share / 100, `${share}%`]);
    return { title: "Share of the trajectory's duration", low: 0, high: 1, marks };
  }
  const [low, high] =
    time in CYCLES ? [0, Math.max(most, CYCLES[time])] : [least, most > least ? most : least + 1];
  if (time === "recorded" && times === "absolute") {
    const years = new Set([low, high].map((one) => onCalendar(one, timezone, { year: "numeric" })));
    return {
      title: `Time, ${[...years].join(" to ")}, ${timezone}`,
      low,
      high,
      marks: datedMarks(low, high, timezone),
    };
  }
  if (time === "year" && high < 2 * CYCLES.year) {
    const marks = roundTimes(MONDAY, MONDAY + high)[0].map((one): Mark => [
      one - MONDAY,
      onCalendar(one, "UTC", { month: "short" }),
    ]);
    return { title: `Time of year, ${timezone}`, low, high, marks };
  }
  if (time === "week" && high < 2 * CYCLES.week) {
    const marks = multiples(0, high, DAY).map((one): Mark => [
      one,
      onCalendar(MONDAY + one, "UTC", { weekday: "short" }),
    ]);
    return { title: `Time of week, ${timezone}`, low, high, marks };
  }
  const [unit, marks] = elapsedMarks(low, high);
  const since = { recorded: "as recorded", start: "since the start", end: "from the end" }[time];
  const cycle = `since ${time === "day" ? "midnight" : `the ${time} began`}, ${timezone}`;
  return { title: `${unit} ${since ?? cycle}`, low, high, marks };
}

export function groundAxis(title: string, low: number, high: number, most: number): CubeAxis {
  const text = (value: number) =>
    title === "Longitude" || title === "Latitude"
      ? `${+(value - 360 * Math.trunc(value / 180.000001)).toFixed(6)}°`
      : high - low > Math.abs(low) / 10
        ? brief(value)
        : value.toLocaleString("en-US");
  return { title, low, high, marks: ticks(low, high, most).map((value) => [value, text(value)]) };
}
