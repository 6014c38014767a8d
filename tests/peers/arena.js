// flying-squid hosts a mineflayer player for our bot to fight. Each thing that happens is printed as a line of JSON.
const { once } = require('events')
const { createMCServer } = require('flying-squid')
const mineflayer = require('mineflayer')
const { Vec3 } = require('vec3')

const tell = event => console.log(`\n${JSON.stringify(event)}`) // clear of the console's prompt
const server = createMCServer({
  host: '127.0.0.1',
  port: 0,
  version: '1.8.8',
  'online-mode': false,
  gameMode: 0,
  difficulty: 1,
  generation: { name: 'superflat', options: {} },
  'view-distance': 2,
  logging: false,
  noConsoleOutput: true,
  plugins: {},
  kickTimeout: 60000,
  'max-players': 5,
  'max-entities': 50,
  'player-list-text': { header: { text: '' }, footer: { text: '' } }
})

async function enter (port, username, spawn) {
  server.getSpawnPoint = async () => spawn
  const bot = mineflayer.createBot({ host: '127.0.0.1', port, username, auth: 'offline', version: '1.8.8' })
  await once(bot, 'spawn')
  return bot
}

// flying-squid sends a newcomer no list of those who are there, and a client shows only listed players.
function listPlayersAfterLogin (client) {
  const write = client.write.bind(client)
  client.write = (name, packet) => {
    write(name, packet)
    if (name !== 'login') return
    const data = server.players.map(p => ({ uuid: p.uuid, name: p.username, properties: [], gamemode: 0, ping: 0 }))
    write('player_info', { action: 'add_player', data })
  }
}

async function host () {
  await once(server, 'ready')
  const port = server._server.socketServer.address().port
  server._server.on('connection', listPlayersAfterLogin)
  server.on('newPlayer', player => {
    player.on('attack_cancel', ({ attackedEntity }, cancel) => {
      cancel()
      const gap = attackedEntity.position.distanceTo(player.position)
      tell({ hit: attackedEntity.username, by: player.username, gap })
      server.broadcast(`Winner: ${player.username}`)
    })
    player._client.on('chat', async ({ message }) => {
      if (message !== '/queue') return
      tell({ queued: player.username })
      bystander.chat('Duel against Bystander')
      await once(bystander, 'messagestr')
      await bystander.waitForTicks(5)
      server.broadcast('&eDuel against &cVictim')
    })
  })
  await enter(port, 'Victim', new Vec3(10.5, 5, 8.5))
  const bystander = await enter(port, 'Bystander', new Vec3(4.5, 5, 2.5))
  await server.setBlock(server.overworld, new Vec3(1, 5, 12), 35 * 16 + 14)
  server.getSpawnPoint = async () => new Vec3(2.5, 7, 2.5) // in the air, so the bot must know the ground to land
  tell({ port })
}

process.stdin.on('end', () => process.exit(0)).resume()
host()
