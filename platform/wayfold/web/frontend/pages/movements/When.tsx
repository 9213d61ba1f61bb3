/** Choosing days, hours and dates, over a chart of when trips begin. */
import type { ComponentChildren } from "preact";
import { setParameter, toggled, useParameter } from "../../address";
import type { Schemas } from "../../api/requests";
import { titled } from "../../format";
import { Select } from "../../parts/controls";
import { Hours } from "../../parts/facts";

const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const HOURS = Array.from({ length: 25 }, (_, hour) => hour);
const WEEK_MILLISECONDS = 7 * 86_400_000;

/** Each of two periods has its own suffix in the address. */
export function useWhen(suffix: string) {
  return {
    days: useParameter(`days${suffix}`)[0],
    hours: useParameter(`hours${suffix}`)[0],
    since: useParameter(`since${suffix}`)[0],
    until: useParameter(`until${suffix}`)[0],
  };
}

interface Props {
  suffix: string;
  timetable: Schemas["Timetable"];
  children: ComponentChildren;
}

export function When({ suffix, timetable, children }: Props) {
  const when = useWhen(suffix);
  const { times, trips, first, last } = timetable;
  if (times === "absent") return null;
  const set = (name: keyof typeof when, value: string | null) => setParameter(name + suffix, value);
  const days = when.days?.split(",") ?? [];
  const [start, end = start + 1] = when.hours?.split("-").map(Number) ?? [0, 24];
  const setHours = (from: number, to: number) => set("hours", (to - from) % 24 ? `${from}-${to}` : null);
  const isChosen = (hour: number) =>
    start < end ? hour >= start && hour < end : hour >= start || hour < end;
  const edges = HOURS.filter((hour) => (60 * hour) % timetable.slice_minutes === 0);
  const shown = trips.filter((_, day) => !days.length || days.includes(DAYS[day]));
  const counts = HOURS.slice(0, 24).map((hour) => shown.reduce((sum, day) => sum + day[hour], 0));
  const dated = times === "absolute";
  const weeks =
    dated &&
    first &&
    last &&
    Date.parse(last.slice(0, 10)) - Date.parse(first.slice(0, 10)) >= WEEK_MILLISECONDS;
  const choice = (label: string, value: number, options: number[], onChoose: (hour: number) => void) => (
    <Select
      label={label}
      value={value}
      options={options.map((hour) => [hour, `${String(hour).padStart(2, "0")}:00`])}
      onChange={(hour) => onChoose(+hour)}
    />
  );

  return (
    <div class="panel strip">
      {dated && (
        <div class="chips" role="group" aria-label="Days">
          <button aria-pressed={!days.length} onClick={() => set("days", null)}>
            All
          </button>
          {DAYS.map((day, i) => (
            <button
              aria-pressed={days.includes(day)}
              disabled={!trips[i].some(Boolean) && !days.includes(day)}
              onClick={() => set("days", toggled(days, day).join(","))}
            >
              {titled(day)}
            </button>
          ))}
        </div>
      )}
      <div class="row">
        {choice("From hour", start, edges.slice(0, -1), (hour) => setHours(hour, end))}
        to
        {choice("To hour", end, edges.slice(1), (hour) => setHours(start, hour))}
        <span class="quiet">{dated ? timetable.timezone : "from time 0"}</span>
        <Hours counts={counts} isChosen={isChosen} />
      </div>
      {weeks && (
        <div class="row">
          {(["since", "until"] as const).map((name) => (
            <label>
              {name === "since" ? "From" : "before"}
              <input
                type="date"
                value={when[name] ?? ""}
                onChange={({ currentTarget }) => set(name, currentTarget.value)}
              />
            </label>
          ))}
        </div>
      )}
      <div class="actions">{children}</div>
    </div>
  );
}
