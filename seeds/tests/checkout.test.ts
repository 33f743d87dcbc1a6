import { expect } from 'chai';
import { describeScenarios } from 'typeorm-scenarios/mocha';
import dataSource from '../../ormconfig';
import { Order } from '../entities/order';
import { Buy, Shipping } from '../scenarios/checkout.scenario';
import { Checkout } from '../services/checkout';

const checkout = new Checkout(dataSource);

describeScenarios(dataSource, (test) => {
  test(Buy, 'product', async ({ input, outcome }) => {
    expect(await checkout.buy(input)).to.equal(outcome);
  });

  test(Buy, 'lastItems', async ({ input, rows }) => {
    expect(await checkout.buy(input)).to.equal('placed');
    const order = await dataSource.manager.findOneByOrFail(Order, { customerId: rows.customer.id });
    expect(order.totalCents).to.equal(rows.product.priceCents * input.quantity);
    expect(await checkout.buy(input)).to.equal('out of stock');
  });

  test(Shipping, 'quote', async ({ input, outcome }) => {
    expect(await checkout.shippingCents(input)).to.equal(outcome);
  });
});
