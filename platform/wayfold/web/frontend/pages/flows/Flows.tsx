/** A dataset, or the ticked clusters of any run, as a flow map that can be saved as a run. */
import { useRef } from "preact/hooks";
import { useNumber, useParameter } from "../../address";
import { useApi } from "../../api/hooks";
import { type Dataset, isRun, path, type Run, type Schemas, withQuery } from "../../api/requests";
import { lengthUnit } from "../../format";
import { useShapes } from "../../map/shapes";
import { Action } from "../../parts/Action";
import { RadiusSlider, Select, ZoneChoice } from "../../parts/controls";
import { Layout } from "../../parts/layout";
import { postAndOpen } from "../../parts/runs";
import { Empty } from "../../parts/states";
import { useSummary } from "../clusters/summary";
import { useVisibility } from "../clusters/visibility";
import { FlowMap } from "./FlowMap";

export function Flows({ of }: { of: Run | Dataset }) {
  const [{ cut, colourOf, list }, { key, ticked }] = [useSummary(of), useVisibility()];
  const [radius, setRadius] = useNumber("cell");
  const [[by, setBy], [timezone]] = ["by", "timezone"].map(useParameter);
  const clusters = key && isRun(of) ? ticked(cut) : null;
  const [url, asked] = [path`/flows/${of.name}`, { radius, by: by ?? "none", timezone: timezone ?? "UTC" }];
  const isEmpty = clusters?.length === 0;
  const loaded = useApi<Schemas["Flows"]>(
    isEmpty ? null : withQuery(url, { ...asked, clusters: clusters?.join() }),
  );
  const shown = loaded.value?.parameters.radius;
  const usual = useRef(radius);
  if (radius === null && loaded.fresh && shown) usual.current = shown;
  const unit = lengthUnit(useShapes(of).value?.geographic);
  if (isEmpty)
    return (
      <Layout left={list}>
        <Empty class="map">{cut ? "Tick the clusters to show." : "Loading…"}</Empty>
      </Layout>
    );

  const tools = (
    <>
      <button disabled={radius === null} onClick={() => setRadius(null)}>
        Usual radius
      </button>
      <Action
        class="primary"
        disabled={isRun(of) && of.kind === "preview"}
        does={() => postAndOpen(url, { ...asked, clusters })}
      >
        Save as a run
      </Action>
    </>
  );
  const periods = ["hour", "weekday", "month"].map(
    (one) => [one, isRun(of) ? `cluster and ${one}` : one, loaded.value?.dated === false] as const,
  );
  return (
    <FlowMap {...{ of, loaded, colourOf, list, tools }}>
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
      <Select
        label="Count by"
        labelled
        value={by}
        options={[["", isRun(of) ? "cluster" : "all times"], ...periods]}
        onChange={setBy}
      />
      {by && <ZoneChoice />}
    </FlowMap>
  );
}
