/** The audit log, a page at a time. */
import { useNumber, useParameter } from "../address";
import { useApi } from "../api/hooks";
import { type Schemas, withQuery } from "../api/requests";
import { AuditTable } from "../parts/AuditTable";
import { Search } from "../parts/controls";
import { Heading } from "../parts/layout";

const PAGE = 100;

export function Audit() {
  const [subject] = useParameter("subject");
  const [before, setBefore] = useNumber("before");
  const log = useApi<Schemas["AuditEntry"][]>(withQuery("/audit", { subject, before, limit: PAGE }));
  return (
    <>
      <Heading title="Audit log" about="Every change, with who made it. Nothing here can be altered.">
        <Search name="subject" placeholder="A run or a dataset" resets="before" />
        <button disabled={before === null} onClick={() => setBefore(null)}>
          Newest
        </button>
        <button disabled={log.value?.length !== PAGE} onClick={() => setBefore(log.value!.at(-1)!.id)}>
          Older
        </button>
      </Heading>
      <div class="panel">
        <AuditTable log={log} />
      </div>
    </>
  );
}
