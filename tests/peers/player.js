// mineflayer plays one game of each kind: node player.js SUMO_PORT CLASSIC_PORT BRIDGE_PORT
// It prints what it saw as one line of JSON. Anything else that is printed is a complaint of its decoder.
const { once } = require('events')
const mineflayer = require('mineflayer')

async function until (bot, condition) {
  while (!condition()) await bot.waitForTicks(1)
}

async function enter (port) {
  const bot = mineflayer.createBot({ host: '127.0.0.1', port, username: 'Flayer', auth: 'offline', version: '1.8.9' })
  bot.heard = []
  bot.on('messagestr', line => bot.heard.push(line))
  bot.on('error', error => console.log('error', error))
  bot.on('kicked', reason => { console.log('kicked', reason); process.exit(1) })
  await once(bot, 'spawn')
  await until(bot, () => bot.heard.some(line => line.startsWith('Fight')) && bot.players.Knockback_BOT?.entity)
  bot.agent = bot.players.Knockback_BOT.entity
  bot.ahead = Math.sign(bot.agent.position.z - bot.entity.position.z)
  bot.verdict = () => bot.heard.find(line => /^You (won|lost|drew)/.test(line))
  return bot
}

async function sumo (bot) {
  const start = bot.entity.position.clone()
  await until(bot, () => bot.entity.onGround)
  bot.chat('/record') // the test has the agent strike once it hears this
  await until(bot, () => !bot.entity.onGround)
  await until(bot, () => bot.entity.onGround && Math.abs(bot.entity.velocity.z) < 1e-3)
  const thrown = bot.entity.position.distanceTo(start)
  bot.setControlState('back', true)
  await until(bot, bot.verdict)
  bot.clearControlStates()
  const verdict = bot.verdict()
  bot.heard = []
  bot.chat('/rematch')
  await until(bot, () => bot.heard.some(line => line.startsWith('Fight')))
  return { thrown, verdict }
}

async function classic (bot) {
  const health = () => bot.agent.metadata[6]
  const items = bot.inventory.items().map(item => `${item.name}*${item.count}`)
  let arrows = 0
  bot.on('entitySpawn', entity => { arrows += entity.name?.toLowerCase() === 'arrow' })
  bot.setQuickBarSlot(1)
  for (const pitch of [1.3, 0]) { // over the wall, and then at the agent
    await bot.look(bot.entity.yaw, pitch, true)
    bot.activateItem()
    await bot.waitForTicks(10)
    bot.deactivateItem()
    await bot.waitForTicks(2)
  }
  await until(bot, () => health() < 20)
  const afterArrow = health()
  bot.setQuickBarSlot(0)
  while (!bot.verdict()) {
    bot.attack(bot.agent)
    await bot.waitForTicks(3)
  }
  return { items, arrows, afterArrow, armour: bot.agent.equipment[3].name, verdict: bot.verdict() }
}

async function bridge (bot) {
  const floor = bot.blockAt(bot.entity.position.offset(2, -1, 0))
  const spot = floor.position.offset(0, 1, 0)
  const changes = []
  bot._client.on('block_change', packet => changes.push(packet.type >> 4))
  bot.setQuickBarSlot(3)
  await bot.placeBlock(floor, spot.minus(floor.position))
  await until(bot, () => bot.heldItem.count === 63)
  bot.setQuickBarSlot(2)
  while (changes.at(-1) !== 0) {
    if (bot.blockAt(spot).type) await bot.dig(bot.blockAt(spot), true)
    await bot.waitForTicks(3)
  }
  await bot.lookAt(bot.agent.position.offset(0, 1.6, 0), true)
  bot.setControlState('forward', true)
  await until(bot, bot.verdict)
  const score = bot.scoreboard.sidebar.items.map(item => [item.name, item.value])
  return { changes, score: Object.fromEntries(score), verdict: bot.verdict() }
}

const games = [sumo, classic, bridge].map(async (play, index) => play(await enter(Number(process.argv[2 + index]))))
Promise.all(games).then(([sumo, classic, bridge]) => {
  console.log(JSON.stringify({ sumo, classic, bridge }))
  process.exit(0)
})
