import { expect } from 'chai';
import type { DataSource } from 'typeorm';
import type { ScenarioOptions } from '../../../decorators/scenario';
import { Case, Flow, Scenario, type Path } from '../../../src';
import { InputError } from '../../../src/model/problem';
import { readSuite } from '../../../src/read/suite';

export type Body<Input = object> = (path: Path<Input>) => unknown;

/** A scenario named `S` with one method, `m`. */
export function scenarioOf<Input>(kind: 'case' | 'flow', body: Body<Input>, input?: new () => Input) {
  @Scenario(input ? ({ input } as ScenarioOptions) : {})
  class S {
    @(kind === 'case' ? Case() : Flow())
    m(path: Path<Input>) {
      return body(path);
    }
  }
  return S;
}

export function readFlow<Input = object>(dataSource: DataSource, body: Body<Input>, input?: new () => Input) {
  return readSuite({ dataSource, scenarios: [scenarioOf('flow', body, input)], modelFiles: [] });
}

export async function problemsOf(reading: Promise<unknown>) {
  const error = await reading.then(
    () => expect.fail('There was no mistake'),
    (thrown: unknown) => thrown,
  );
  if (error instanceof InputError) return error.problems;
  throw error;
}
