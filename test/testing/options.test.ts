import { expect } from 'chai';
import { checkDescribeOptions, checkTestOptions } from '../../src/testing/options';

describe("a block's and a test's options", () => {
  it('are reported all at once when misspelt', () => {
    const options: object = { mod: 'commit', mode: 'comit', reset: 'false' };
    expect(() => checkDescribeOptions(options)).to.throw(
      /no option "mod".*Did you mean "mode".*no mode "comit".*reset is "false"/s,
    );
    const ofTest: object = { timout: 1 };
    expect(() => checkTestOptions(ofTest)).to.throw('Did you mean "timeout"?');
  });

  it('are no bare timeout, as Jest takes one', () => {
    expect(() => checkTestOptions(JSON.parse('5000'))).to.throw('{ timeout: 5000 }');
  });
});
