"""A server behind the official Python SDK's own OAuth issuer, which approves at once. usage: protected.py PORT"""

import secrets
import sys
import time

from mcp.server.auth.provider import AccessToken, AuthorizationCode, AuthorizationParams, RefreshToken, construct_redirect_uri
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions
from mcp.server.mcpserver import MCPServer
from mcp.shared.auth import OAuthClientInformationFull as Client
from mcp.shared.auth import OAuthToken

clients: dict[str, Client] = {}
codes: dict[str, AuthorizationCode] = {}
access_tokens: dict[str, AccessToken] = {}
refresh_tokens: dict[str, RefreshToken] = {}


def issue(client: Client, scopes: list[str]) -> OAuthToken:
    access, refresh = secrets.token_hex(), secrets.token_hex()
    access_tokens[access] = AccessToken(token=access, client_id=client.client_id, scopes=scopes, resource=URL + "/mcp")
    refresh_tokens[refresh] = RefreshToken(token=refresh, client_id=client.client_id, scopes=scopes)
    return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)


class Provider:
    """Keeps the state. The SDK checks clients, scopes, redirects and PKCE."""

    async def get_client(self, client_id: str) -> Client | None:
        return clients.get(client_id)

    async def register_client(self, client: Client) -> None:
        clients[client.client_id] = client

    async def authorize(self, client: Client, params: AuthorizationParams) -> str:
        code = secrets.token_hex()
        codes[code] = AuthorizationCode(code=code, client_id=client.client_id, expires_at=time.time() + 300, **params.model_dump(exclude={"state"}))
        return construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client: Client, code: str) -> AuthorizationCode | None:
        return codes.pop(code, None)

    async def exchange_authorization_code(self, client: Client, code: AuthorizationCode) -> OAuthToken:
        return issue(client, code.scopes)

    async def load_refresh_token(self, client: Client, token: str) -> RefreshToken | None:
        return refresh_tokens.pop(token, None)

    async def exchange_refresh_token(self, client: Client, token: RefreshToken, scopes: list[str]) -> OAuthToken:
        return issue(client, scopes)

    async def load_access_token(self, token: str) -> AccessToken | None:
        return access_tokens.get(token)


URL = f"http://127.0.0.1:{sys.argv[1]}"
settings = AuthSettings(
    issuer_url=URL,
    resource_server_url=URL + "/mcp",
    required_scopes=["read"],
    client_registration_options=ClientRegistrationOptions(enabled=True, valid_scopes=["read"]),
)
server = MCPServer("protected", version="1", auth=settings, auth_server_provider=Provider())


@server.tool()
def revoke() -> int:
    """Ends every access token, and counts the codes that were not redeemed and the refresh tokens that were not used."""
    access_tokens.clear()
    return len(codes) + len(refresh_tokens)


server.run("streamable-http", port=int(sys.argv[1]))
