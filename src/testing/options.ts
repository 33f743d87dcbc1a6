import { InputError, type Problem } from '../model/problem';
import { didYouMean } from '../read/suggest';
import type { DescribeOptions, TestOptions } from './types';

const DESCRIBE_OPTIONS = ['title', 'mode', 'reset', 'config'] satisfies (keyof DescribeOptions)[];
const TEST_OPTIONS = ['title', 'timeout'] satisfies (keyof TestOptions)[];

function unknownKeys(owner: string, options: object, known: readonly string[]): Problem[] {
  return Object.keys(options)
    .filter((key) => !known.includes(key))
    .map((key) => ({
      cause: `${owner} has no option ${JSON.stringify(key)}.`,
      fix: didYouMean(key, known) ?? `The options are ${known.join(', ')}.`,
    }));
}

// Many runners check no types, so a mistake would pass in silence.
export function checkDescribeOptions(options: DescribeOptions): void {
  const { mode = 'rollback', reset = false } = options;
  const problems = unknownKeys('describeScenarios', options, DESCRIBE_OPTIONS);
  if (mode !== 'rollback' && mode !== 'commit')
    problems.push({
      cause: `There is no mode ${JSON.stringify(mode)}.`,
      fix: "Give 'rollback' or 'commit'.",
    });
  if (typeof reset !== 'boolean')
    problems.push({ cause: `The option reset is ${JSON.stringify(reset)}.`, fix: 'Give true or false.' });
  if (problems.length > 0) throw new InputError(problems);
}

export function checkTestOptions(options: TestOptions): void {
  const fix = 'Give an object, such as { timeout: 5000 }.';
  const problems =
    typeof options === 'object'
      ? unknownKeys('A scenario test', options, TEST_OPTIONS)
      : [{ cause: `A scenario test's options are ${JSON.stringify(options)}.`, fix }];
  if (problems.length > 0) throw new InputError(problems);
}

export function checkInlineTest(title: string, describe: unknown, body: unknown): void {
  if (title.trim() !== '' && typeof describe === 'function' && typeof body === 'function') return;
  const cause = `The test ${JSON.stringify(title)} needs a title, a function that says which rows it needs, and a body.`;
  const fix =
    "Write test('title', ({ db }) => ({ user: db.some(User) }), ({ rows }) => …), or use your runner's own it.";
  throw new InputError([{ cause, fix }]);
}
