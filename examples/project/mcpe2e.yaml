# yaml-language-server: $schema=../../docs/project.schema.json
#
# Run from this folder or from tests/:
#   mcpe2e script run
#   mcpe2e script run --environment production
server: admin

# Two identities. The built-in demo shop stands in for a deployment, and ignores its variables. A real entry is like:
#   admin: {url: "${SHOP_URL}", headers: {Authorization: "Bearer ${ADMIN_TOKEN}"}}
servers:
  admin: {command: mcpe2e, args: [demo], env: {SHOP_STAGE: "${SHOP_STAGE}", SHOP_USER: "${ADMIN_USER}"}}
  viewer: {command: mcpe2e, args: [demo], env: {SHOP_STAGE: "${SHOP_STAGE}", SHOP_USER: "${VIEWER_USER}"}}

environment: staging
environments:
  staging:
    env: {SHOP_STAGE: staging, ADMIN_USER: staging-admin, VIEWER_USER: staging-viewer}
  production:
    env: {SHOP_STAGE: production, ADMIN_USER: smoke-admin, VIEWER_USER: smoke-viewer}
    read_only: true
    allow: [add_to_cart] # A cart that is never checked out does no harm.
    flags: {skip-tag: writes}

flags: {strict: true}
