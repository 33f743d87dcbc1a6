import { expect } from 'chai';
import type { DataSource } from 'typeorm';
import { writeState } from '../../../src/database/write';
import { searchesOf } from '../../../src/model/case';
import { countHits, scopeOn } from '../../../src/model/evaluate/hits';
import type { PlainRows } from '../../../src/model/plan';
import { readState } from '../../../src/model/state';
import { readSuite } from '../../../src/read/suite';
import type { TestDatabase } from '../../support/databases';
import { readFlow, type Body } from './support';

export const WORDS = ['ant', 'Bee', 'cat', 'ant hill'];
export const DELETED = '2024-01-01T00:00:00.000Z';
const times = <Row>(count: number, make: (n: number) => Row) =>
  Array.from({ length: count }, (_, at) => make(at + 1));

const ROWS: PlainRows = {
  badge: times(3, (id) => ({ id, level: id })),
  issue: times(4, (n) => ({ volume: n % 2, number: n >> 1, pages: n })),
  author: times(6, (id) => ({
    id,
    full_name: WORDS[id % 4] ?? '',
    age: id % 5 || null,
    addressCity: WORDS[id % 5] ?? null,
    deletedAt: id % 3 === 0 ? DELETED : null,
    badgeId: id > 1 && id < 4 ? id : null,
  })),
  tag: times(4, (id) => ({ id, label: WORDS[id % 4] ?? '', deletedAt: id === 2 ? DELETED : null })),
  post: times(17, (id) => ({
    id,
    kind: ['Post', 'Video', 'Clip'][id % 3] ?? '',
    title: WORDS[id % 4] ?? '',
    score: id % 5 || null,
    price: (id % 4) * 100 || null,
    publishedOn: id % 6 ? `2024-03-0${id % 6}` : null,
    draft: id % 2 === 0,
    authorId: id % 7 === 5 ? null : id % 7 || null,
    directorId: id % 3 ? 1 + (id % 4) : null,
    issueVolume: id % 5 ? 1 : null,
    issueNumber: id % 5 ? id % 2 : null,
  })),
  post_tags_tag: times(14, (n) => ({ postId: 1 + (n % 9), tagId: 1 + (n % 4) })),
};

export function withRows({ dataSource }: TestDatabase) {
  return readSuite({ dataSource, scenarios: [], modelFiles: [] }).then(async (suite) => {
    const runner = dataSource.createQueryRunner();
    await runner.startTransaction();
    await writeState(runner, suite, ROWS);
    await runner.commitTransaction();
    await runner.release();
  });
}

/** The count of each search, once our translation and TypeORM agree on it. */
export async function agreedCounts(dataSource: DataSource, bodies: readonly Body[]) {
  const suite = await readFlow(dataSource, (path) => bodies.forEach((body) => body(path)));
  const [only] = suite.model.cases;
  expect(only?.unsupported).to.equal(undefined);
  const reading = { now: BigInt(Date.now()), dialect: suite.model.dialect, mode: 'strict' } as const;
  const state = readState(ROWS, suite.model.schema, reading.now);
  const counts = [];
  for (const search of searchesOf(only?.steps ?? [])) {
    const real = await suite.probes.get(search)?.(dataSource.manager, {});
    expect(
      countHits(search.query, scopeOn(state, new Map(), reading)),
      `${search.text}\n${real?.sql}`,
    ).to.equal(real?.count);
    counts.push(real?.count);
  }
  return counts;
}
