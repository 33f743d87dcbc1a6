import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { globSync } from 'tinyglobby';

const squeezed = (code: string) => code.replace(/\s+/g, '');

describe('docs/scenarios.md', () => {
  it('shows only code from the example application, whose tests run it', () => {
    const example = squeezed(
      globSync('seeds/**/*.ts')
        .map((file) => readFileSync(file, 'utf8'))
        .join(),
    );
    const blocks = Array.from(
      readFileSync('docs/scenarios.md', 'utf8').matchAll(/^```ts\n([^]*?)^```/gm),
      ([, code = '']) => code,
    );
    expect(blocks).not.to.have.length(0);
    expect(blocks.filter((code) => !example.includes(squeezed(code)))).to.deep.equal([]);
  });
});
