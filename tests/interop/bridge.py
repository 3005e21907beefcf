"""Calls the functions of bridge.cpp, whose library DEVSEL_BRIDGE names."""

import ctypes
import os

library = ctypes.PyDLL(os.environ["DEVSEL_BRIDGE"])

new_capsule = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
)(("PyCapsule_New", ctypes.pythonapi))
pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
rename = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_SetName", ctypes.pythonapi)
)

# A capsule keeps a pointer to its name, so these must stay alive.
NAMES = {
    True: (b"dltensor_versioned", b"used_dltensor_versioned"),
    False: (b"dltensor", b"used_dltensor"),
}


class DevselError(Exception):
    pass


class Exported:
    """A tensor from devsel, for one call of numpy.from_dlpack or torch.from_dlpack."""

    def __init__(self, pointer, versioned):
        self.capsule = new_capsule(pointer, NAMES[versioned][0], None)

        # The device follows the data pointer, and in the versioned struct four words before that.
        self.device = tuple((ctypes.c_int32 * 2).from_address(pointer.value + 8 + 32 * versioned))

    def __dlpack__(self, **_options):
        return self.capsule

    def __dlpack_device__(self):
        return self.device


def to_c(argument, versioned):
    if isinstance(argument, (str, os.PathLike)):
        return os.fsencode(argument)
    if hasattr(argument, "__dlpack__"):
        argument = argument.__dlpack__(max_version=(1, 0) if versioned else None)
    if type(argument).__name__ != "PyCapsule":
        return argument

    name, used = NAMES[versioned]
    pointer = pointer_in(argument, name)
    rename(argument, used)
    return ctypes.c_void_p(pointer)


def call(name, *arguments, versioned=True):
    function = getattr(library, name)
    function.restype = ctypes.c_char_p
    error = function(*(to_c(argument, versioned) for argument in arguments))
    if error is not None:
        raise DevselError(error.decode())


def get(name, *arguments, versioned=True):
    """Calls a function whose last parameter receives a tensor."""
    out = ctypes.c_void_p()
    call(name, *arguments, ctypes.byref(out), versioned=versioned)
    return Exported(out, versioned)
