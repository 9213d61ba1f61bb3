/** Numbers, times and units as text. */
import type { Run } from "./api/requests";

export const whole = (value: number) => value.toLocaleString("en-US");
export const score = (value: number | null | undefined) => (value == null ? "–" : value.toFixed(3));
export const percent = (share: number, digits = 1) => `${(100 * share).toFixed(digits)}%`;
/** Three digits, or all those before the point. */
export const rounded = (value: number | null | undefined) =>
  value == null
    ? "–"
    : Math.abs(value) >= 100
      ? whole(Math.round(value))
      : value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
/** 1,200 as 1.2k, and so on. */
export const brief = (value: number) =>
  value.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 }).replace("K", "k");
export const plural = (one: string) => `${one.replace(/y$/, "ie").replace(/s$/, "se")}s`;
export const counted = (count: number, one: string) => `${whole(count)} ${count === 1 ? one : plural(one)}`;

export function duration(seconds: number | null): string {
  if (seconds === null) return "–";
  const [size, unit] =
    seconds >= 172800
      ? [86400, "d"]
      : seconds >= 7200
        ? [3600, "h"]
        : seconds >= 120
          ? [60, "min"]
          : [1, "s"];
  return `${rounded(seconds < 1 ? +seconds.toPrecision(2) : seconds / size)} ${unit}`;
}
/** When something happened in Wayfold, by the reader's clock. */
export const moment = (iso: string) => new Date(iso).toLocaleString("sv-SE", { timeZoneName: "short" });
/** A time of the data: in UTC where it has dates, and else in seconds. */
export const instant = (t: number, absolute: boolean) =>
  absolute ? new Date(1000 * t).toISOString().slice(0, 19).replace("T", " ") : `${+t.toFixed(2)} s`;

export const lengthUnit = (geographic?: boolean) => (geographic ? "m" : "units");
/** The unit of a run's distance. Two of the distances are shares, which have none. */
export const distanceUnit = (run: Run, geographic?: boolean) =>
  ["lcss", "edr"].includes(run.parameters.distance as string) ? "" : lengthUnit(geographic);
export const distance = (length: number, geographic: boolean) =>
  geographic && length >= 1000
    ? `${rounded(length / 1000)} km`
    : `${rounded(length)} ${lengthUnit(geographic)}`;
export const withUnit = (title: string, unit: string) => (unit ? `${title} (${unit})` : title);

export const clusterName = (cluster: number) => (cluster < 0 ? "noise" : String(cluster));
/** A name from the API, such as `stop_share`, as a title. */
export const titled = (name: string) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
export const asText = (value: unknown) =>
  value == null ? "" : typeof value === "object" ? JSON.stringify(value) : String(value);
export const setting = (value: unknown) =>
  asText(typeof value === "number" && !Number.isInteger(value) ? +value.toPrecision(4) : value);
export const settings = (values: Record<string, unknown>) =>
  Object.entries(values)
    .flatMap(([name, value]) => (value === null ? [] : `${name}=${setting(value)}`))
    .join(" ");
