import { existsSync, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { InputError } from '../model/problem';
import { readText, shortPath } from './files';
import { FORMAT, fromDocument, planDocument, toText, VERSION, type StoredPlan } from './plan-format';

export type { StoredPlan };

const START_AGAIN = 'Restore it from version control, or replace it with `typeorm-scenarios solve --fresh`.';

/** A plan of ours that cannot be read, and that `--fresh` may replace. */
export class DamagedPlan extends InputError {}

function parse(text: string, file: string): unknown {
  const conflict = text.search(/^<{7} /m);
  if (conflict >= 0) {
    const place = { file, line: text.slice(0, conflict).split('\n').length };
    const fix =
      'Keep either side whole (`git checkout --ours` on the file), then run `typeorm-scenarios solve`.';
    throw new DamagedPlan([{ place, cause: 'The plan has merge conflicts.', fix }]);
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = `The plan is damaged: ${(error as Error).message}`;
    throw new DamagedPlan([{ place: { file }, cause, fix: START_AGAIN }]);
  }
}

function refuseOtherFiles(text: string, file: string): void {
  const version = Number(/"version":\s*(\d+)/.exec(text)?.[1]);
  if (text.trim() !== '' && !text.includes(JSON.stringify(FORMAT))) {
    const fix = 'Delete it, or choose another path with --plan.';
    throw new InputError([{ place: { file }, cause: 'This file is not a plan, so it is left alone.', fix }]);
  }
  if (version > VERSION) {
    const cause = `The plan has format version ${version}, and this release reads up to ${VERSION}.`;
    throw new InputError([{ place: { file }, cause, fix: 'Upgrade typeorm-scenarios.' }]);
  }
}

function repeated<Item>(items: readonly Item[]): Item | undefined {
  const seen = new Set<Item>();
  return items.find((item) => seen.size === seen.add(item).size);
}

/** A merge that git makes without conflicts can still list a case or a group twice. */
function repetition({ plan }: StoredPlan): string | undefined {
  const id = repeated(plan.groups.map((group) => group.id));
  if (id !== undefined) return `group ${id}`;
  const cases = [...plan.groups.flatMap((group) => group.cases), ...plan.unsolved];
  const name = repeated(cases.map((each) => each.name));
  return name === undefined ? undefined : `the case ${JSON.stringify(name)}`;
}

/** Undefined if there is no such file. Throws `InputError` for a file that cannot be read as a plan. */
export function readPlanFile(path: string): StoredPlan | undefined {
  if (!existsSync(path)) return undefined;
  const file = shortPath(path);
  if (statSync(path).isDirectory())
    throw new InputError([{ cause: `The plan's path, ${file}, is a folder.` }]);
  const text = readText(path);
  refuseOtherFiles(text, file);
  const { data, error } = planDocument.safeParse(parse(text, file));
  if (error) {
    const [issue] = error.issues;
    const place = { file, path: issue?.path.join('.') };
    throw new DamagedPlan([{ place, cause: `The plan is damaged: ${issue?.message}`, fix: START_AGAIN }]);
  }
  const stored = fromDocument(data);
  const twice = repetition(stored);
  if (twice === undefined) return stored;
  throw new DamagedPlan([{ place: { file }, cause: `The plan holds ${twice} twice.`, fix: START_AGAIN }]);
}

/** Replaces the file in one step: a reader, or a crash, sees the old plan or the new one. */
export function writePlanFile(path: string, stored: StoredPlan): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileAtomic.sync(path, toText(stored));
}
