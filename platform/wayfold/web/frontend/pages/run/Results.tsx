/** A finished run: its method's own page, in `methods/NAME.tsx`, and the tabs that all clusterings have. */
import type { ComponentType } from "preact";
import { useParameter } from "../../address";
import { useApi } from "../../api/hooks";
import type { Run } from "../../api/requests";
import { Awaiting } from "../../parts/states";
import { TABS } from "./tabs";

// The bundler includes every file that this pattern matches.
const read = (method: string): Promise<{ default: ComponentType<{ run: Run }> }> =>
  import(`../methods/${method}.tsx`);

export function Results({ run, clustered }: { run: Run; clustered: boolean }) {
  const own = useApi(run.method, { read });
  const [asked, setTab] = useParameter("tab");
  if (!own.value) return <Awaiting for={[own]} class="workbench" />;
  const tab = clustered && asked && Object.hasOwn(TABS, asked) ? asked : null;
  const View = tab ? TABS[tab] : own.value.default;
  return (
    <>
      {clustered && (
        <div class="tabs" role="tablist">
          {[null, ...Object.keys(TABS)].map((one) => (
            <button role="tab" aria-selected={one === tab} onClick={() => setTab(one)}>
              {one ?? "Map"}
            </button>
          ))}
        </div>
      )}
      <View run={run} />
    </>
  );
}
