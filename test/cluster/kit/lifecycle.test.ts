import { describeLifecycle, secretManifest } from '../../../src/testing/index.ts';
import { gadget, startGadgets } from '../../support/gadgets.ts';

const password = 'a-password-that-stays-hidden';

const variant = (size, brightness, events) => ({
  spec: {
    shape: 'round',
    size,
    passwordSecret: 'password',
    display: brightness === 5 ? undefined : { brightness },
    alarms: events.map((event) => ({ event })),
  },
  state: { form: 1, size, password, display: { brightness }, events },
});

describeLifecycle(gadget, {
  async stage() {
    const server = await startGadgets();
    const subject = (name) => ({
      name,
      original: variant(1, 9, ['cold', 'hot']),
      edited: variant(2, 5, ['hot', 'wet']),
      invalid: { ...variant(1, 9, ['cold', 'hot']).spec, shape: 'square' },
      look: () =>
        server.named(name).map(({ alarms, ...state }) => {
          return {
            id: state.id,
            state: { ...state, events: [...alarms.values()].map(({ event }) => String(event)).sort() },
          };
        }),
      drift: () => server.named(name).map((each) => (each.size = 7)),
      remove: () => server.named(name).map(({ id }) => server.state.gadgets.delete(id)),
    });
    return {
      ...subject('gadget'),
      sibling: (index) => subject(`gadget-${index}`),
      operator: { settings: { gadgets: { url: server.url } } },
      given: [secretManifest('password', { password })],
      credentials: [password],
      close: () => server.stop(),
    };
  },
});
