"""The settings schema of Errant."""

from typing import Annotated, Literal

from pydantic import Field

from maps.model.terrain import TerrainKind
from rules.config.schema import ExtensionSettings, SettingsSection, TravelEffect, define_setting, define_table_setting
from rules.model.company import Guidance, MountKind, Tack, VehicleKind

Surface = TerrainKind | Literal["road"]


class PaceTable(SettingsSection):
    terrain: dict[TerrainKind, TravelEffect] = define_setting("Terrain")
    mounted: TravelEffect = define_setting("Everyone suitably mounted")
    road: TravelEffect = define_setting("Road")
    slow: TravelEffect = define_setting("Moving slowly")
    fast: TravelEffect = define_setting("Moving quickly")
    night: TravelEffect = define_setting("Night")
    inclement: TravelEffect = define_setting("Inclement weather")
    severe: TravelEffect = define_setting("Severe weather")
    mud: TravelEffect = define_setting("Mud, off roads")


class NavigationSettings(SettingsSection):
    guidance: dict[Guidance, Annotated[int, Field(ge=-20, le=20)]] = define_setting(
        "Maps and directions", "Added to the DV."
    )
    orient_dv: int = define_setting("Orient", "Added to the DV of the next Check.", -20, 0)
    every_turn: bool = define_setting("Check every Turn", "Also on each further Turn of a slow hex.")
    coasts: bool = define_setting("Following a coast needs no Check")


class LoadSettings(SettingsSection):
    food_per_slot: int = define_setting("Rations or Supply in a slot", "", 1, 100)
    encumbered_above: int = define_setting("Negative die above", "The Encumbrance past which a member adds one.", 0, 20)
    helpless_at: int = define_setting("Cannot act at", "Encumbrance.", 1, 40)
    rider_slots: int = define_setting("Slots for a rider", "Besides what they carry.", 0, 200)
    kept_in_sinking: int = define_setting("Slots kept after sinking", "What is worn, in hand or handy.", 0, 30)


class ErrantHardshipSettings(SettingsSection):
    march_turns: int = define_setting("Turns of marching a day", "Each further one costs a point of Exhaustion.", 1, 24)
    sleep_turns: int = define_setting("Turns of sleep for a night's Rest", "", 1, 6)
    forage_supply: int = define_setting("Supply from foraging", "", 0, 20)
    inclement_dv: int = define_setting("DV to withstand inclement weather", "", 0, 20)
    mount_exhaustion: int = define_setting("Exhaustion for a mount", "For each point that a person would take.", 0, 100)
    waterskin: int = define_setting(
        "Drinks in a waterskin", "One goes with each Depletion in waterless country.", 0, 100
    )
    halt_percent: int = define_setting("Halt at Exhaustion", "As a percentage of anyone's phys.", 1, 100)
    cooking_aid_dv: int = define_setting("Each aid to cooking", "Added to the DV.", -20, 0)
    hurried_cooking_dv: int = define_setting("Hurried cooking", "Added to the DV.", 0, 20)


class MountType(SettingsSection):
    slots: int = define_setting("Slots", "", 1, 1000)
    speed: int = define_setting("SPD", "", 0, 100)
    terrain: tuple[Surface, ...] = define_setting("Suitable terrain")
    rideable: bool = Field(True, title="Can be ridden")
    pulls_freely: bool = Field(False, title="Loses no SPD when pulling")


class TackType(SettingsSection):
    multiplier: int = define_setting("Slot multiplier", "", 0, 20)
    rideable: bool = Field(True, title="Can be ridden")
    free_barding: bool = Field(False, title="Barding fills no slots")


class VehicleType(SettingsSection):
    multiplier: int = define_setting("Slot multiplier", "", 0, 20)
    speed: int = define_setting("SPD modifier", "", -100, 100)
    terrain: tuple[Surface, ...] = define_setting("Suitable terrain")
    team: int = define_setting("Largest team", "", 1, 20)


class VoyageSettings(SettingsSection):
    provision_pennies: int = define_setting("Price of a day's provisions", "In pennies, for each head.", 0, 10_000)
    provision_supply: int = define_setting("Supply drained by a provision", "", 0, 100)
    settlement_supply: int = define_setting(
        "A settlement's Supply", "Unless the place has its own figure.", 0, 1_000_000
    )
    largest_modifier: int = define_setting("Largest modifier", "", 0, 10)
    success: int = define_setting("Success from", "On 2d6.", 2, 20)
    complication: int = define_setting("Complication from", "Anything lower is a failure.", 2, 20)
    complications: tuple[str, ...] = define_table_setting("Complications")


class ErrantRules(ExtensionSettings):
    section_key = "errant"
    section_title = "Errant"

    turn_hours: int = define_setting("Hours in a Turn", "", 1, 12)
    pace: PaceTable = define_setting("Pace and DV")
    navigation: NavigationSettings = define_setting("Navigation")
    load: LoadSettings = define_setting("Load")
    hardship: ErrantHardshipSettings = define_setting("Rest and hardship")
    mounts: dict[MountKind, MountType] = define_setting("Mounts")
    tack: dict[Tack, TackType] = define_setting("Tack")
    vehicles: dict[VehicleKind, VehicleType] = define_setting("Vehicles")
    voyages: VoyageSettings = define_setting("Voyages")
