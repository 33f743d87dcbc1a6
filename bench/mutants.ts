import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { compileFunction } from 'node:vm';
import Mocha from 'mocha';
import ts from 'typescript';
import type { DataSource } from 'typeorm';
import { isScenario } from '../decorators/scenario';
import { connect } from '../src/database/connect';
import { countRows, type Plan } from '../src/model/plan';
import { solve } from '../src/solve/solve';
import { writePlanFile } from '../src/project/plan-file';
import { DEFAULT_SETTINGS } from '../src/project/settings';
import { toStore } from '../src/project/up-to-date';
import { readSuite } from '../src/read/suite';
import { draftExample } from './drafted';
import { FAULTS, mutationsOf, type Mutation } from './mutations';

const CHECKOUT = join(__dirname, '..');
/** With `--drafted`, a copy of the example whose scenarios and tests `draft` has written. */
const EXAMPLE = process.argv.includes('--drafted') ? draftExample() : CHECKOUT;
const SEEDS = join(EXAMPLE, 'seeds');
const example = (require(join(EXAMPLE, 'ormconfig')) as { default: DataSource }).default;
/** The plans and the SQLite file go in a folder of their own. */
const folder = mkdtempSync(join(tmpdir(), 'mutants-'));

/** One of the example's services, as it is or with a fault. */
interface Variant {
  readonly file: string;
  readonly exports: object;
}

type Mutant = Variant & Mutation;

function load(file: string, source: string): object {
  const compilerOptions = { module: ts.ModuleKind.CommonJS, experimentalDecorators: true };
  const { outputText } = ts.transpileModule(source, { compilerOptions });
  const exports = {};
  const run = compileFunction(outputText, ['exports', 'require']) as (...given: unknown[]) => void;
  run(exports, createRequire(join(SEEDS, 'services', file)));
  return exports;
}

/** Solves the example from nothing, and stores the plan where its tests look for it. */
async function writePlan(boundary: boolean): Promise<Plan> {
  const modules = readdirSync(join(SEEDS, 'scenarios')).map(
    (file) => require(join(SEEDS, 'scenarios', file)) as object,
  );
  const scenarios = modules.flatMap((each) => Object.values(each).filter(isScenario));
  const connection = await connect(example, 'write');
  const { model } = await readSuite({ dataSource: example, scenarios, modelFiles: [] }).finally(() =>
    connection.close(),
  );
  const settings = { ...DEFAULT_SETTINGS, boundary };
  // The solver's threads look for the TypeScript loader from the working directory.
  process.chdir(CHECKOUT);
  const plan = await solve(model, settings).finally(() => process.chdir(folder));
  writePlanFile('seeds/plan.json', toStore(plan, model, settings));
  return plan;
}

/** Loads a service's test file afresh, so that it imports this variant of the service. */
function addTests({ file, exports }: Variant): void {
  const [service, tests] = [
    join(SEEDS, 'services', file),
    join(SEEDS, 'tests', file.replace('.ts', '.test.ts')),
  ];
  require(service);
  const loaded = require.cache[service] as NodeJS.Module;
  const original: unknown = loaded.exports;
  loaded.exports = exports;
  delete require.cache[tests];
  require(tests);
  loaded.exports = original;
}

/** The variants on which a test fails. All run in one mocha run, which shares the database between them. */
async function failing(variants: readonly Variant[]): Promise<Map<Variant, unknown>> {
  const mocha = new Mocha({ timeout: 60_000, reporter: Mocha.reporters.Base });
  mocha.suite.emit('pre-require', globalThis, __filename, mocha);
  const suites = new Map(variants.map((each) => [describe(each.file, () => addTests(each)), each]));
  const failures = new Map<Variant, unknown>();
  await new Promise((resolve, reject) => {
    mocha.run(resolve).on('fail', (test, error: Error) => {
      const variant = test.type === 'test' && test.parent?.parent && suites.get(test.parent.parent);
      if (variant) failures.set(variant, error);
      else reject(error);
    });
  });
  return failures;
}

async function measure(
  boundary: boolean,
  originals: readonly Variant[],
  mutants: readonly Mutant[],
): Promise<{ plan: Plan; caught: Set<Variant> }> {
  const plan = await writePlan(boundary);
  const failures = await failing([...originals, ...mutants]);
  const broken = originals.find((each) => failures.has(each));
  if (broken) throw new Error(`The tests fail on ${broken.file} as it is`, { cause: failures.get(broken) });
  return { plan, caught: new Set(failures.keys()) };
}

async function main(): Promise<void> {
  const services = readdirSync(join(SEEDS, 'tests')).map((test) => {
    const file = test.replace('.test.ts', '.ts');
    return { file, source: readFileSync(join(SEEDS, 'services', file), 'utf8') };
  });
  const originals = services.map(({ file, source }) => ({ file, exports: load(file, source) }));
  const mutants = services.flatMap(({ file, source }) =>
    mutationsOf(source).map((each) => ({ ...each, file, exports: load(file, each.source) })),
  );
  const plain = await measure(false, originals, mutants);
  const strong = await measure(true, originals, mutants);

  const tally = (some: readonly Mutant[]): object => ({
    mutants: some.length,
    plain: some.filter((each) => plain.caught.has(each)).length,
    boundary: some.filter((each) => strong.caught.has(each)).length,
  });
  const size = (of: (plan: Plan) => number): object => ({ plain: of(plain.plan), boundary: of(strong.plan) });
  console.table({
    ...Object.fromEntries(FAULTS.map((kind) => [kind, tally(mutants.filter(({ fault }) => fault === kind))])),
    all: tally(mutants),
    states: size(({ groups }) => groups.length),
    rows: size(({ groups }) => groups.reduce((sum, group) => sum + countRows(group), 0)),
  });
  console.log('Not caught on the boundary plan:');
  for (const each of mutants.filter((mutant) => !strong.caught.has(mutant)))
    console.log(
      `  ${each.file}:${each.line} ${each.change}${plain.caught.has(each) ? ' (plain catches it)' : ''}`,
    );
}

process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
process.chdir(folder);
// The tests must run on the plan that they are given, and never solve another.
process.env.CI = 'true';
// Mocha swallows unhandled rejections once it has run.
main().catch((error: unknown) => {
  console.error(error);
  process.exitCode = 1;
});
