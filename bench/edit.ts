import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli, measure, runOnce, secondsOf, solverCalls, type Command, type Measured } from './command';
import { readModel, withCountRaised } from './models';
import { atMost, type Target } from './targets';

/** Edits to the example's scenarios. None of them holds on the stored plan, and the tests pass after each. */
const EDITS = [
  { file: 'accounts', from: 'hasQualifyingOrders(path, 3)', to: 'hasQualifyingOrders(path, 9)' },
  { file: 'catalog', from: 'some(Product, { listed: true })', to: 'some(Product, { stock: 7777 })' },
  { file: 'reviews', from: '{ id: input.productId }', to: '{ id: input.productId, priceCents: 4321 }' },
];
const MODEL_EDITS = 5;

/** One test file of the example, with no edit and just after an edit to its scenarios. */
function testRuns(checkout: string, { file, from, to }: (typeof EDITS)[number]): [Measured, Measured] {
  const [plan, scenario] = [
    join(checkout, 'seeds/plan.json'),
    join(checkout, `seeds/scenarios/${file}.scenario.ts`),
  ];
  const [storedPlan, source] = [readFileSync(plan, 'utf8'), readFileSync(scenario, 'utf8')];
  const mocha = [require.resolve('mocha/bin/mocha.js'), '--no-config', '--timeout', '120000'];
  const tests: Command = {
    args: [...mocha, '--require', './dist/src/register.js', `seeds/tests/${file}.test.ts`],
    cwd: checkout,
  };
  const restore = (): void => {
    writeFileSync(scenario, source);
    writeFileSync(plan, storedPlan);
    runOnce(tests);
  };
  let edits = 0;
  // Each edit has a text of its own, so that no cache has seen it.
  const edit = (): void => writeFileSync(scenario, `${source.replace(from, to)}// Edit ${++edits}\n`);
  const runs = measure({ ...tests, prepare: restore }, { ...tests, prepare: edit });
  if (runs.some(({ status }) => status !== 0) || readFileSync(plan, 'utf8') === storedPlan)
    throw new Error(`The edit to ${file} must change the plan and pass the tests:\n${runs[1].stdout}`);
  restore();
  return [...runs];
}

function benchTestRuns(checkout: string): Target {
  const runs = EDITS.map((edit) => ({ file: edit.file, runs: testRuns(checkout, edit) }));
  console.table(
    runs.map(({ file, runs: [plain, edited] }) => ({
      tests: file,
      'no edit': secondsOf(plain),
      'after an edit': secondsOf(edited),
      calls: solverCalls(edited),
    })),
  );
  const worst = Math.max(...runs.map(({ runs: [plain, edited] }) => edited.seconds / plain.seconds));
  return atMost('edit a scenario and run its tests: times the time', worst, 1.5);
}

function benchLargePlan(checkout: string): Target {
  const model = readModel('core-1000');
  const [path, plan, stored] = [
    join(checkout, 'edited.json'),
    join(checkout, 'plan'),
    join(checkout, 'stored'),
  ];
  const solve = cli(checkout, ['solve', path, '--plan', plan]);
  const solving = (edited: object): Command => ({
    ...solve,
    prepare: (): void => {
      writeFileSync(path, JSON.stringify(edited));
      copyFileSync(stored, plan);
    },
  });
  writeFileSync(path, JSON.stringify(model));
  runOnce(solve);
  copyFileSync(plan, stored);
  const positions = Array.from({ length: MODEL_EDITS }, (_, at) =>
    Math.floor(((at + 0.5) * model.cases.length) / MODEL_EDITS),
  );
  const [upToDate, ...edits] = measure(
    solving(model),
    ...positions.map((at) => solving(withCountRaised(model, at))),
  );
  console.table(
    [upToDate, ...edits].map((each, at) => ({
      'core-1000': at === 0 ? 'plan up to date' : `case ${positions[at - 1]} edited`,
      seconds: secondsOf(each),
      calls: solverCalls(each),
    })),
  );
  return atMost('plan up to date: solver calls', solverCalls(upToDate), 0);
}

/** Prints what an edit costs, in the example's tests and in a large plan. */
export function benchEdits(checkout: string): Target[] {
  return [benchTestRuns(checkout), benchLargePlan(checkout)];
}
