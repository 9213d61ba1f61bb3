/** Uploads files, shows how they would be read, and loads them. */
import { useEffect, useState } from "preact/hooks";
import type { Schemas } from "../../api/requests";
import { counted, instant, withUnit } from "../../format";
import { Facts, Figures } from "../../parts/facts";
import { Empty } from "../../parts/states";
import { Table } from "../../parts/Table";
import { Ledger, Notes } from "./accounts";
import { JobDialog } from "./JobDialog";
import { useJob, useUpload } from "./jobs";
import { type Options, useOptions } from "./options";
import { SketchMap } from "./SketchMap";

const ROLES = ["id", "object", "time", "x", "y", "geometry", "label"];
const READING: Record<string, string[]> = {
  crs: ["EPSG:4326", "planar"],
  timezone: Intl.supportedValuesOf("timeZone"),
  time_format: ["%d/%m/%Y %H:%M:%S", "%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M:%S", "%m/%d/%Y %H:%M", "s", "ms"],
  interval: [],
  columns: ["id,time,lon,lat", "x,y,t"],
  encoding: ["cp1252", "utf-16"],
  decimal: ["point", "comma"],
  layer: [],
};

interface Props {
  files: File[];
  onClose: (load?: Schemas["Load"]) => void;
}

export function UploadDialog({ files, onClose }: Props) {
  const upload = useUpload(files);
  const [options, setOptions] = useState<Options>({});
  const [name, setName] = useState(files[0].name.replace(/(\.[a-z]\w*)+$/i, ""));
  const [append, setAppend] = useState(false);
  const [preview, load] = [useJob<Schemas["LoadPreview"]>(), useJob<Schemas["Load"]>()];
  const option = useOptions({ of: "ingest", values: options, onChange: setOptions });
  useEffect(() => {
    if (upload.id) preview.start({ kind: "preview_upload", upload: upload.id, options });
  }, [upload.id, options]);
  const request = {
    kind: "load_upload",
    upload: upload.id,
    name: name.trim(),
    options: { ...options, append },
  };
  const sending = { state: "running", stage: "Uploading", progress: upload.share, error: null };
  const { columns = [], roles = {}, problem, findings, whole } = preview.result ?? {};
  return (
    <JobDialog
      title={`Load ${files.length > 1 ? counted(files.length, "file") : files[0].name}`}
      work={upload.id || upload.error ? (load.job ?? preview.job) : sending}
      error={upload.error ?? preview.error ?? (preview.busy ? null : problem) ?? load.error}
      name={name}
      onName={setName}
      naming={
        <label>
          <input type="checkbox" checked={append} onChange={() => setAppend(!append)} /> Append to it
        </label>
      }
      action="Load"
      ready={!!upload.id && !load.busy}
      onSubmit={() => load.start(request).then((stored) => stored && onClose(stored))}
      onClose={onClose}
    >
      <fieldset class="panel options" disabled={load.busy}>
        <h3>Columns</h3>
        {ROLES.map((role) => option(role, roles[role], columns))}
        <h3>Reading</h3>
        {Object.entries(READING).map(([setting, choices]) => option(setting, "", choices))}
      </fieldset>
      {findings ? (
        <SketchMap sketch={findings.sketch} />
      ) : (
        <Empty class="map">{problem || upload.error ? "Nothing to show yet." : "Reading…"}</Empty>
      )}
      <section class="panel scrolls" aria-label="Findings">
        <h3>{whole === false ? "In the first part" : "What it holds"}</h3>
        {findings && <Findings {...findings} />}
      </section>
      {!!columns.length && <FirstRows {...preview.result!} />}
    </JobDialog>
  );
}

function Findings(found: Schemas["Findings"]) {
  const [west, south, east, north] = found.extent.map((value) => +value.toPrecision(7));
  const [across, up] = found.sketch.geographic ? ["Longitude", "Latitude"] : ["x", "y"];
  const dated = found.times === "absolute";
  const facts = {
    [across]: `${west} to ${east}`,
    [up]: `${south} to ${north}`,
    [withUnit("Time", dated ? "UTC" : "")]:
      found.period?.map((t, i) => (
        <div>
          {i ? "to" : "from"} {instant(t, dated)}
        </div>
      )) ?? "none",
    Attributes: found.attributes.join(", ") || "none",
  };
  return (
    <>
      <Figures of={{ Trajectories: found.trajectories, Points: found.points }} />
      <Facts of={facts} />
      <Ledger read={found.rows_read} rejections={found.rejections} />
      <Notes notes={found.notes} />
    </>
  );
}

function FirstRows({ columns, rows, roles }: Schemas["LoadPreview"]) {
  const rolesOf = (column: string) =>
    Object.keys(roles).filter((role) => roles[role].split(",").includes(column));
  return (
    <section class="panel first-rows" aria-label="First rows">
      <Table
        class="dense"
        rows={rows}
        columns={columns.map((column, i) => ({
          title: (
            <>
              {column}{" "}
              {!!rolesOf(column).length && <span class="state done">{rolesOf(column).join(", ")}</span>}
            </>
          ),
          cell: (row: (typeof rows)[number]) => row[i],
        }))}
      />
    </section>
  );
}
