/** The ticked clusters of any run as a flow map, which can be saved as a run. */
import { useRef } from "preact/hooks";
import { leaveFor, useNumber, useParameter } from "../../address";
import { useAction, useApi } from "../../api/hooks";
import { path, post, type Run, type Schemas, withQuery } from "../../api/requests";
import { useRunShapes } from "../../map/shapes";
import { Problem } from "../../parts/states";
import { useVisibility } from "../run/ClusterList";
import { RadiusSlider, Summary, useSummary, ZoneChoice } from "../run/Summary";
import { FlowMap } from "./FlowMap";

export function Flows({ run }: { run: Run }) {
  const [summary, { key, shows }] = [useSummary(run), useVisibility()];
  const [radius, setRadius] = useNumber("cell");
  const [[by, setBy], [timezone]] = ["by", "timezone"].map(useParameter);
  const { act, busy, error } = useAction();
  const cut = summary.cut.value;
  const sizes = [...(cut?.clusters ?? []), { cluster: -1, size: cut?.noise }];
  const clusters = key
    ? sizes.filter((one) => one.size && shows(one.cluster)).map((one) => one.cluster)
    : null;
  const settings = { radius, by: by ?? "none", timezone: timezone ?? "UTC" };
  const isEmpty = clusters?.length === 0;
  const loaded = useApi<Schemas["Flows"]>(
    isEmpty ? null : withQuery(path`/flows/${run.name}`, { ...settings, clusters: clusters?.join() }),
  );
  const shown = loaded.value?.parameters.radius;
  const usual = useRef(radius);
  if (radius === null && loaded.fresh && shown) usual.current = shown;
  const unit = useRunShapes(run).value?.geographic ? "m" : "units";
  const save = () =>
    act(async () => {
      const saved = await post<Run>(path`/flows/${run.name}`, { ...settings, clusters });
      leaveFor(path`/runs/${saved.name}`);
    });
  return (
    <Summary of={summary}>
      {isEmpty ? (
        <p class="panel awaiting">{cut ? "Tick the clusters to summarise." : "Loading…"}</p>
      ) : (
        <FlowMap run={run} loaded={loaded} colourOf={summary.colourOf}>
          <header>
            <h2>Flows</h2>
            <button disabled={radius === null} onClick={() => setRadius(null)}>
              Usual radius
            </button>
            <button class="primary" disabled={busy || run.kind === "preview"} onClick={save}>
              Save as a run
            </button>
          </header>
          <Problem error={error} />
          {usual.current && (
            <div class="row">
              <RadiusSlider
                value={radius ?? usual.current}
                usual={usual.current}
                reach={5}
                unit={unit}
                onChange={setRadius}
              />
            </div>
          )}
          <label>
            Count by
            <select value={by ?? ""} onChange={(event) => setBy(event.currentTarget.value)}>
              <option value="">cluster</option>
              {["hour", "weekday", "month"].map((one) => (
                <option value={one} disabled={loaded.value?.dated === false}>
                  cluster and {one}
                </option>
              ))}
            </select>
          </label>
          {by && <ZoneChoice />}
        </FlowMap>
      )}
    </Summary>
  );
}
