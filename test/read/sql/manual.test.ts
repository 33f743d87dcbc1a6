import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { typeOf } from '../../../src/model/expression';
import type { DialectName } from '../../../src/model/semantics';
import { loadSqlParser, Unsupported } from '../../../src/read/sql';
import { read } from './support';

const blocks = [
  ...readFileSync('docs/conditions.md', 'utf8').matchAll(/```sql( unsupported)?\n([^]*?)\n```/g),
];

function examples(supported: boolean) {
  const lines = blocks
    .filter(([, mark]) => !mark === supported)
    .flatMap(([, , text = '']) => text.split('\n'));
  expect(lines.length).to.be.above(10);
  return lines.map((line) => {
    const dialect = line.split(' -- ')[1] as DialectName | undefined;
    return { line, reading: () => read(line, dialect, { most: 3, ids: [1, 2], pattern: 'a%' }) };
  });
}

describe('docs/conditions.md', () => {
  before(loadSqlParser);

  it('shows conditions that are read', () => {
    for (const { line, reading } of examples(true)) expect(typeOf(reading()).kind, line).to.equal('boolean');
  });

  it('shows conditions that are unsupported', () => {
    for (const { line, reading } of examples(false)) expect(reading, line).to.throw(Unsupported);
  });
});
