"""GStreamer's RTSP server, sending one picture as H.264 behind a password."""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

picture, port, user, password = sys.argv[1:]
Gst.init(None)
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(
    f'( filesrc location="{picture}" ! pngdec ! imagefreeze is-live=true ! videoconvert'
    " ! video/x-raw,format=I420,framerate=25/1 ! x264enc tune=zerolatency key-int-max=10"
    " ! rtph264pay name=pay0 )"
)
permissions = GstRtspServer.RTSPPermissions()
for permission in ("media.factory.access", "media.factory.construct"):
    permissions.add_permission_for_role("viewer", permission, True)
factory.set_permissions(permissions)
token = GstRtspServer.RTSPToken()
token.set_string("media.factory.role", "viewer")
auth = GstRtspServer.RTSPAuth()
auth.add_basic(GstRtspServer.RTSPAuth.make_basic(user, password), token)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port)
server.set_auth(auth)
server.get_mount_points().add_factory("/walk", factory)
server.attach(None)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
