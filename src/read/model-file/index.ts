import { isDeepStrictEqual } from 'node:util';
import type { Case, Model } from '../../model/case';
import { describePlace, InputError, type Problem } from '../../model/problem';
import { loadSqlParser } from '../sql';
import { readCase, readFlow, type Setting } from './cases';
import { entriesOf, parseJson, readText } from './json';
import { caseShape, flowShape, outlineShape, tableShape } from './shape';
import { Spot } from './spot';
import { readTables, type DeclaredTable, type Given } from './tables';

interface Outline {
  readonly spot: Spot;
  readonly tables?: Readonly<Record<string, unknown>>;
  readonly cases?: readonly unknown[];
  readonly flows?: readonly unknown[];
}

/** Undefined if the file is too broken to read on. */
async function readOutline(path: string, problems: Problem[]): Promise<Outline | undefined> {
  try {
    const file = parseJson(await readText(path), path);
    for (const duplicate of file.duplicates) problems.push(duplicate);
    const spot = new Spot(file, problems);
    const outline = spot.check(outlineShape, file.value);
    return outline && { ...outline, spot };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    problems.push(...error.problems);
    return undefined;
  }
}

/** Undefined if a table is malformed. Several files may declare a table, if they do so alike. */
function declaredTables(outlines: readonly Outline[]): Map<string, DeclaredTable> | undefined {
  const declared = new Map<string, DeclaredTable>();
  let complete = true;
  for (const outline of outlines) {
    for (const { name, key, item } of entriesOf(outline.tables)) {
      const spot = outline.spot.at('tables', key);
      const [json, earlier] = [spot.check(tableShape, item), declared.get(name)];
      if (!json) complete = false;
      else if (!earlier) declared.set(name, { json, spot });
      else if (!isDeepStrictEqual(json, earlier.json))
        spot.report(
          `The table "${name}" is declared differently at ${describePlace(earlier.spot.place)}`,
          'Declare it once.',
        );
    }
  }
  return complete ? declared : undefined;
}

/** With no `setting`, only the shapes are checked: SQL cannot be read against tables that are missing. */
function readCases({ cases = [], flows = [], spot }: Outline, setting: Setting | undefined): Case[] {
  const written = cases.flatMap((each, at) => {
    const json = spot.at('cases', at).check(caseShape, each);
    return json && setting ? [readCase(json, setting, spot.at('cases', at))] : [];
  });
  const walked = flows.flatMap((each, at) => {
    const json = spot.at('flows', at).check(flowShape, each);
    return json && setting ? readFlow(json, setting, spot.at('flows', at)) : [];
  });
  return [...written, ...walked];
}

function duplicateNames(cases: readonly Case[]): Problem[] {
  const first = new Map<string, Case>();
  return cases.flatMap((each) => {
    const earlier = first.get(each.name);
    if (!earlier) first.set(each.name, each);
    const fix = each.path
      ? 'Give flows different names, and the edges that leave a node different ids.'
      : 'Rename one.';
    const cause = `There is already a case "${each.name}", at ${describePlace(earlier?.place ?? {})}`;
    return earlier ? [{ place: each.place, cause, fix }] : [];
  });
}

function inFileOrder(problems: readonly Problem[], paths: readonly string[]): Problem[] {
  const fileOf = ({ place }: Problem): number => paths.indexOf(place?.file ?? '');
  return problems.toSorted((a, b) => fileOf(a) - fileOf(b) || (a.place?.line ?? 0) - (b.place?.line ?? 0));
}

/** Whether the files can be read with no data source: one has `tables`, or is broken whatever the tables are. */
export async function bringsTables(paths: readonly string[]): Promise<boolean> {
  const needsTables = async (path: string): Promise<boolean> =>
    outlineShape.parse(JSON.parse(await readText(path))).tables === undefined;
  const answers = await Promise.allSettled(paths.map(needsTables));
  return answers.some((answer) => answer.status === 'rejected' || !answer.value);
}

/** Reads model files as one model, on a data source's tables or on their own. Throws `InputError` with every mistake. */
export async function readModelFiles(paths: readonly string[], given?: Given): Promise<Model> {
  const problems: Problem[] = [];
  const [read] = await Promise.all([
    Promise.all([...new Set(paths)].map((path) => readOutline(path, problems))),
    loadSqlParser(),
  ]);
  const outlines = read.filter((outline) => outline !== undefined);
  const declared = declaredTables(outlines);
  const own = declared && outlines.length === read.length ? readTables(declared, given) : undefined;
  const setting = own && { ...own, dialect: given?.dialect };
  const cases = outlines.flatMap((outline) =>
    readCases(outline, setting && { ...setting, hasTables: outline.tables !== undefined }),
  );
  const all = [...problems, ...duplicateNames(cases)];
  if (!setting || all.length > 0) throw new InputError(inFileOrder(all, paths));
  return { schema: setting.schema, cases, ...(given && { dialect: given.dialect }) };
}
