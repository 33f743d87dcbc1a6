import { existsSync, statSync } from 'node:fs';
import { InputError } from '../model/problem';
import { readText, shortPath } from './files';
import { FORMAT, fromDocument, planDocument, toText, VERSION, type StoredPlan } from './plan-format';
import { replaceFile } from './write-file';
import { withoutConflicts, withoutRepeats } from './plan-merge';

export type { StoredPlan };

const START_AGAIN = 'Restore it from version control, or replace it with `typeorm-scenarios solve --fresh`.';

/** A plan of ours that cannot be read, and that `--fresh` may replace. */
export class DamagedPlan extends InputError {}

function refuseOtherFiles(file: string, isPlan: boolean, version: number): void {
  if (!isPlan) {
    const fix = 'Delete it, or choose another path with --plan.';
    throw new InputError([{ place: { file }, cause: 'This file is not a plan, so it is left alone.', fix }]);
  }
  if (version > VERSION) {
    const cause = `The plan has format version ${version}, and this release reads up to ${VERSION}.`;
    throw new InputError([{ place: { file }, cause, fix: 'Upgrade typeorm-scenarios.' }]);
  }
}

/** Tells from how it opens whether text that is not JSON was once a plan, and in which version. */
function identifyRemains(text: string): [isPlan: boolean, version: number] {
  // A crash can leave NUL bytes, and so does saving as UTF-16, whose byte order mark decodes as U+FFFD.
  const squeeze = (part: string): string => part.replaceAll('\0', '').replace(/^<{7} .*|[\s\uFFFD]/gm, '');
  const [header = ''] = squeeze(text).split('"groups":', 1);
  const format = squeeze(`"format": ${JSON.stringify(FORMAT)}`);
  const isCutInFirstLine = `{${format}`.startsWith(header);
  const versions = Array.from(header.matchAll(/"version":(\d+)/g), ([, version]) => Number(version));
  return [isCutInFirstLine || (header.startsWith('{') && header.includes(format)), Math.max(0, ...versions)];
}

function parse(text: string, file: string): { document: unknown; damage?: string } {
  let document: unknown;
  try {
    document = JSON.parse(text);
  } catch (error) {
    refuseOtherFiles(file, ...identifyRemains(text));
    const conflict = text.search(/^<{7} /m);
    if (conflict < 0) {
      const cause = `The plan is damaged: ${(error as Error).message}`;
      throw new DamagedPlan([{ place: { file }, cause, fix: START_AGAIN }]);
    }
    const saved = withoutConflicts(text);
    if (saved) return { document: saved, damage: 'it has merge conflicts' };
    const place = { file, line: text.slice(0, conflict).split('\n').length };
    throw new DamagedPlan([
      { place, cause: 'The plan has merge conflicts, and neither side is whole.', fix: START_AGAIN },
    ]);
  }
  const { format, version } = Object(document) as { format?: unknown; version?: unknown };
  refuseOtherFiles(file, format === FORMAT, Number(version));
  return { document };
}

/** Undefined if there is no such file. Throws `InputError` for a file that cannot be read as a plan. */
export function readPlanFile(path: string): StoredPlan | undefined {
  if (!existsSync(path)) return undefined;
  const file = shortPath(path);
  if (statSync(path).isDirectory())
    throw new InputError([{ cause: `The plan's path, ${file}, is a folder.`, fix: 'Name a file in it.' }]);
  const parsed = parse(readText(path), file);
  const { data, error } = planDocument.safeParse(parsed.document);
  if (error) {
    const [issue] = error.issues;
    const place = { file, path: issue?.path.join('.') };
    throw new DamagedPlan([{ place, cause: `The plan is damaged: ${issue?.message}`, fix: START_AGAIN }]);
  }
  const { document, repeated } = withoutRepeats(data);
  const damage = parsed.damage ?? (repeated && `it holds ${repeated} twice`);
  return { ...fromDocument(document), ...(damage !== undefined && { damage }) };
}

/** Replaces the file in one step: a reader, or a crash, sees the old plan or the new one. */
export function writePlanFile(path: string, stored: StoredPlan): void {
  replaceFile(path, toText(stored), 'the plan');
}
