import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from '@swc/core';
import { expect } from 'chai';
import type { DialectName } from '../../src/model/semantics';
import { createScratch, DIALECTS, type Scratch } from '../support/databases';
import { CHECKOUT, lastingFolder, UserProject } from '../support/project';
import { Account, Currency, entities } from './bank/entities';

const bin = (path: string) => join(CHECKOUT, 'node_modules', path);

/** How each runner is started, and how a test file gets its functions. */
export const RUNNERS = {
  mocha: { extension: 'js', from: 'globalThis', command: ['--timeout=30000'] },
  jest: {
    extension: 'js',
    from: 'globalThis',
    command: [bin('jest/bin/jest.js'), '--verbose', '--testTimeout=30000'],
  },
  vitest: {
    extension: 'mjs',
    from: "await import('vitest')",
    command: [bin('vitest/vitest.mjs'), 'run', '--reporter=verbose', '--testTimeout=30000'],
  },
  'node-test': { extension: 'js', from: "require('node:test')", command: ['--test', '--test-reporter=spec'] },
};

/** The flags that run two test files at once. */
export const SIDE_BY_SIDE = {
  mocha: ['--parallel', '--jobs=2'],
  jest: ['--maxWorkers=2', '--no-cache'],
  vitest: ['--minWorkers=2', '--maxWorkers=2'],
  'node-test': ['--test-concurrency=2'],
};

/** mocha runs on every database, and each other runner on one. */
export function runnersOn(dialect: DialectName) {
  return (Object.keys(RUNNERS) as RunnerName[]).filter(
    (name, at) =>
      name === 'mocha' || process.env.TEST_ALL_RUNNERS || DIALECTS[at % DIALECTS.length] === dialect,
  );
}

export type RunnerName = keyof typeof RUNNERS;

function compiled(file: string) {
  return transformSync(readFileSync(join(__dirname, 'bank', file), 'utf8'), {
    module: { type: 'commonjs' },
    jsc: {
      target: 'es2022',
      parser: { syntax: 'typescript', decorators: true },
      transform: { legacyDecorator: true, decoratorMetadata: true, useDefineForClassFields: false },
    },
  }).code;
}

let installed: string | undefined;

/** A copy in a folder named node_modules, since runners compile any other as if it were the user's own code. */
function installPackage() {
  const folder = join(lastingFolder(), 'node_modules/typeorm-scenarios');
  for (const part of ['dist', 'package.json'])
    cpSync(join(CHECKOUT, part), join(folder, part), { recursive: true });
  symlinkSync(join(CHECKOUT, 'node_modules'), join(folder, 'node_modules'));
  return folder;
}

/** Solved by the first project, to spare the others the time. */
let solvedPlan: string | undefined;

/** The application in bank/, compiled, with the built package installed and a database of its own. */
export class BankProject extends UserProject {
  scratch!: Scratch;

  async setUp(dialect: DialectName) {
    this.link('pg', 'mysql2', 'vitest', '@nestjs', 'rxjs', '@sinonjs');
    rmSync(this.path('node_modules/typeorm-scenarios'));
    symlinkSync((installed ??= installPackage()), this.path('node_modules/typeorm-scenarios'));
    for (const file of readdirSync(join(__dirname, 'bank')))
      this.write({ [file.replace(/ts$/, 'js')]: compiled(file) });
    const config = {
      dataSource: 'data-source.js',
      scenarios: '*.scenario.js',
      plan: 'plan.json',
      keep: ['currency'],
    };
    // NestJS is linked, and would find the checkout's TypeORM where CI puts another in its place.
    const jest = { transform: {}, moduleNameMapper: { '^typeorm$': '<rootDir>/node_modules/typeorm' } };
    this.write({ 'package.json': { jest }, 'typeorm-scenarios.config.json': config });

    if (solvedPlan) this.write({ 'plan.json': solvedPlan });

    this.scratch = await createScratch(dialect);
    this.env = { BANK: JSON.stringify(this.scratch.options), NO_COLOR: '1' };
    const dataSource = await this.scratch.open({ entities });
    const currency = await dataSource.manager.save(Currency, { code: 'EUR' });
    await dataSource.manager.save(Account, { owner: 'real', balance: 7, currency });
    await dataSource.destroy();
  }

  async query(sql: string) {
    const dataSource = await this.scratch.dataSource().initialize();
    return dataSource.query(sql).finally(() => dataSource.destroy());
  }

  async expectUntouched() {
    expect(await this.query('SELECT owner, balance FROM account')).to.deep.equal([
      { owner: 'real', balance: 7 },
    ]);
    expect(await this.query('SELECT code FROM currency')).to.deep.equal([{ code: 'EUR' }]);
  }

  /** Runs test files that hold this code, and nothing else. Also gives the lines that they recorded. */
  async test(runner: RunnerName, bodies: string[], ...flags: string[]) {
    const { extension, from, command } = RUNNERS[runner];
    const imports =
      extension === 'mjs'
        ? `import { createRequire } from 'node:module';
           import { describeScenarios } from 'typeorm-scenarios/${runner}';
           const require = createRequire(import.meta.url);`
        : `const { describeScenarios } = require('typeorm-scenarios/${runner}');`;
    const head = `${imports}
      const framework = ${from};
      const { describe, it, beforeEach, afterEach } = framework;
      const [before, after] = [framework.before ?? framework.beforeAll, framework.after ?? framework.afterAll];
      const runner = { describeScenarios, describe, it, beforeEach };
      const { passing, failing, record } = require('../suites.js');
      const { dataSource, options } = require('../data-source.js');
      const { Withdraw } = require('../bank.scenario.js');
      const { Account, Currency } = require('../entities.js');`;
    rmSync(this.path('test'), { recursive: true, force: true });
    this.write({ 'record.txt': '' });
    for (const [at, body] of bodies.entries())
      this.write({ [`test/${at}.test.${extension}`]: `${head}\n${body}` });
    const run = await this[runner === 'mocha' ? 'mocha' : 'node'](...command, ...flags);
    if (this.has('plan.json')) solvedPlan ??= this.read('plan.json');
    return {
      ...run,
      output: run.stdout + run.stderr,
      lines: this.read('record.txt').split('\n').slice(0, -1),
    };
  }

  async tearDown() {
    this.remove();
    await this.scratch.drop();
  }
}

/** One project for the enclosing `describe`. */
export function useBank(dialect: DialectName) {
  let project: BankProject;
  before(() => (project = new BankProject()).setUp(dialect));
  after(() => project.tearDown());
  return () => project;
}
